import pytest

from vault_tools import Memory, UsageError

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


def test_a_mistyped_folder_does_not_pass_the_check(home):
    with pytest.raises(UsageError, match="not a folder"):
        Memory(pwd=home / "typo", slug="shop").check()
