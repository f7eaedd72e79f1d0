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


def test_retirement_is_offered_only_for_the_default_branch(memory, shop, git, lesson):
    path = memory.capture(**lesson, check=PINNED).path
    git(shop, "switch", "-qc", "try-yarn")
    (shop / "package.json").write_text("{}")
    git(shop, "commit", "-qam", "Drop pnpm")
    assert memory.review().candidates == []
    git(shop, "branch", "-f", "main")
    [offer] = Memory().review().candidates
    assert (offer.action, offer.target, len(memory.index().files)) == ("retire", path, 1)
    git(shop, "branch", "-f", "main", "HEAD~")
    assert memory.review().candidates == []
    git(shop, "branch", "-f", "main")
    assert memory.review_accept(memory.review().candidates[0].id).status == "retired"
    assert memory.index().files == []


def test_a_declined_retirement_is_not_offered_again(memory, lesson):
    memory.capture(**lesson, check="file:missing.txt")
    memory.review_reject(memory.review().candidates[0].id)
    assert memory.review().candidates == []


def test_a_file_that_git_ignores_is_judged_on_disk(memory, shop, lesson):
    (shop / ".gitignore").write_text(".env\n")
    (shop / ".env").touch()
    memory.capture(**lesson, check="file:.env")
    assert memory.review().candidates == []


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


def test_a_body_that_looks_like_front_matter_can_be_offered(memory):
    memory.remember("---\nname: app", title="Manifest", check="file:missing.txt")
    assert memory.review().candidates[0].text.endswith("---\n---\nname: app\n")


def test_a_mistyped_folder_does_not_pass_the_check(home):
    with pytest.raises(UsageError, match="not a folder"):
        Memory(pwd=home / "typo", slug="shop").check()
