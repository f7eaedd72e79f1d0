from vault_tools import Memory


def test_a_note_with_an_example_is_not_a_rule_but_a_plain_one_is(memory, by_hand):
    for name, verb in (("a", "Always"), ("b", "Never")):
        by_hand(f"projects/shop/plain-{name}.md", f"{verb} squash commits.\n")
        by_hand(f"projects/shop/example-{name}.md", f"{verb} run it twice.\n\n```sh\nmake {name}\n```\n")
    assert [pair.a.text.split()[1] for pair in memory.conflicts().pairs] == ["squash"]


def test_conflicts_are_listed_and_nothing_is_removed(memory, home):
    for text in (
        "Always squash commits.",
        "Never squash commits.",
        "Service A uses Redis.",
        "Service A uses S3.",
    ):
        memory.remember(text)
    Memory(pwd=home, slug="blog").remember("Never squash commits.")
    [pair] = Memory().conflicts().pairs
    assert pair.relation == "contradicts"
    assert {pair.a.text, pair.b.text} == {"Always squash commits.", "Never squash commits."}
    assert len(memory.index().files) == 4


def test_imported_rules_are_judged_without_their_headings_and_lead_in(memory, shop):
    lead = "When you add a provider adapter to the streaming gateway of this repository:"
    rules = f"## Adapters\n{lead}\n- Write its manual page.\n- Add a recorded test.\n- Indent with tabs.\n"
    (shop / "AGENTS.md").write_text(rules)
    imported = memory.import_(shop / "AGENTS.md")
    memory.review_accept(batch=imported.batch)
    assert memory.conflicts().pairs == []
    assert memory.curate(dry_run=True).suggestions == []
    [conflict] = memory.remember("Indent with spaces.").conflicts
    assert conflict.path == imported.items[2].target
    assert conflict.relation == "contradicts"


def test_a_write_returns_the_close_entries_that_the_rules_cannot_judge(memory):
    close = memory.remember("Tests live next to the source file they cover.")
    memory.remember("Staging runs in eu-west-1.")
    for write in (memory.remember, lambda text: memory.propose(text=f"Always {text.lower()}")):
        written = write("Put the tests of each source file in the top-level tests/ directory.")
        assert close.path in written.related
        assert not any("staging" in path for path in written.related)


def test_a_lesson_is_compared_under_its_section_name_only_if_it_has_one(memory, by_hand):
    lesson = "Premise: The team reviews commits.\nGuidance: {} squash commits.\n"
    by_hand("projects/shop/a.md", "---\nkind: lesson\n---\n# Merging\n" + lesson.format("Always"))
    by_hand("projects/shop/b.md", "## History\n" + lesson.format("Never") + "### Good\nOne.\n### Bad\nTwo.\n")
    [pair] = memory.conflicts().pairs
    assert {(side.section, side.text) for side in (pair.a, pair.b)} == {
        (None, "Always squash commits."),
        ("History", "Never squash commits."),
    }


def test_the_closest_entry_of_a_small_vault_is_not_related_for_that_alone(memory, lesson, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.capture(**lesson)
    assert memory.remember("Deploy only from main, with `make release`.").related == []
    assert memory.remember("Staging runs in eu-west-1.").related == []
