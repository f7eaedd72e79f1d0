import pytest

from vault_tools import Memory, UsageError, VaultError

PINNED = "file:package.json#pnpm@"


def test_a_premise_is_tested_whenever_its_entry_is_returned(memory, shop, home, cli, lesson):
    path = memory.capture(**lesson, check=PINNED).path
    (shop / "src").mkdir()
    assert Memory(pwd=shop / "src", slug="shop").search("pnpm").hits[0].check == "holds"
    assert Memory(pwd=home, slug="blog").search("pnpm", all=True).hits[0].check == "unchecked"
    assert cli("check").code == 0
    (shop / "package.json").write_text("{}")
    assert memory.search("pnpm").hits[0].check == memory.read(path).files[0].check == "fails"
    assert "STALE" in cli("search", "pnpm").out
    assert cli("check").code == 1


def test_a_check_that_leaves_the_repository_is_refused(memory, lesson):
    with pytest.raises(UsageError, match="--check"):
        memory.capture(**lesson, check="file:../secrets")


def test_a_command_runs_only_under_run_checks_and_once_approved(memory, shop, lesson):
    written = memory.capture(**lesson, check="cmd:echo > ran")
    states = [
        memory.search("pnpm").hits[0].check,
        memory.check().checks[0].check,
        memory.run_checks().checks[0].check,
    ]
    assert (states, (shop / "ran").exists()) == (["unchecked"] * 3, False)
    assert (
        memory.run_checks(approve="echo > ran").checks[0].check
        == memory.run_checks().checks[0].check
        == "holds"
    )
    memory.set(written.path, base=written.revision, check="cmd:echo > other")
    assert (memory.run_checks().checks[0].check, (shop / "other").exists()) == ("unchecked", False)
    memory.config_set("review", "strict")
    with pytest.raises(VaultError, match="strict"):
        memory.run_checks(approve="echo > other")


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


def test_a_mistyped_folder_does_not_pass_the_check(home):
    with pytest.raises(UsageError, match="not a folder"):
        Memory(pwd=home / "typo", slug="shop").check()
