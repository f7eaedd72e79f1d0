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
    assert (pair.relation, {pair.a.text, pair.b.text}) == (
        "contradicts",
        {"Always squash commits.", "Never squash commits."},
    )
    assert len(memory.index().files) == 4
