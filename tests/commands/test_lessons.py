def test_the_model_finds_a_paraphrase_and_not_an_absent_topic(memory, model, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_MODEL", str(model))
    memory.capture(
        premise="Photos are large.",
        guidance="Shrink each photo before uploading.",
        why="Pages loaded slowly.",
    )
    found = memory.search("compress images")
    assert (found.mode, len(found.hits)) == ("hybrid", 1)
    assert memory.search("medieval falconry").hits == []


def test_with_no_model_search_says_how_to_get_one(memory):
    memory.remember("A fact.")
    found = memory.search("fact")
    assert (found.mode, len(found.hits)) == ("keyword", 1)
    assert "memory model fetch" in found.warnings[0]


def test_index_filters(memory, by_hand, lesson):
    old = by_hand("global/old.md", "---\ncreated: 2020-01-01\ntags: Ops\n---\nOld.")
    new = memory.capture(**lesson).path

    def listed(**filters):
        return [file.path for file in memory.index(**filters).files]

    assert listed() == listed(rebuild=True) == [old, new]
    assert listed(tags=["ops"]) == listed(kinds=["note"]) == [old]
    assert listed(since="2021-01-01") == listed(kinds="lesson") == [new]


def test_a_tag_selects_the_same_entries_in_every_command(memory, home):
    paths = [memory.remember(f"About {tag}.", tags=tag).path for tag in ("ci", "js", "ops")]
    for tags in (["CI", "#js"], "ci, js"):
        assert [file.path for file in memory.index(tags=tags).files] == paths[:2]
    packed = memory.export(home / "pack", password="x", tags="ci, js", kinds="fact,lesson")
    assert [entry.path for entry in packed.entries] == paths[:2]
