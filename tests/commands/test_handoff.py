import pytest

from vault_tools import Memory, NotFoundError, StaleError


def test_a_handoff_says_who_when_and_whether_the_repository_moved(memory, shop, git):
    text = '---\n# Cart\n\n## Why\n`$HOME` "quoted"\n'
    memory.handoff_write(content=text, source="codex")
    [handoff] = memory.handoff_read().files
    assert handoff.text.endswith(f"---\n{text}")
    assert handoff.source == "codex"
    assert handoff.age == "just now"
    assert handoff.branch == "main"
    assert handoff.moved is False
    assert handoff.commit == git(shop, "rev-parse", "HEAD")
    git(shop, "commit", "--allow-empty", "-qm", "More")
    assert memory.handoff_read().files[0].moved is True


def test_the_age_comes_from_the_file(memory, by_hand):
    by_hand("handoffs/shop/handoff.md", "---\ncreated: 2020-01-01\n---\nOld.")
    assert memory.handoff_read().files[0].age.endswith(" days ago")


def test_another_folders_handoff_is_replaced_only_knowingly(memory, shop, git, home):
    memory.handoff_write(content="One.")
    second = memory.handoff_write(content="Two.")
    git(shop, "worktree", "add", "-q", home / "parallel")
    other = Memory(pwd=home / "parallel", slug="shop")
    with pytest.raises(StaleError) as raised:
        other.handoff_write(content="Three.")
    assert raised.value.revision == second.revision
    other.handoff_write(content="Three.", base=second.revision)
    assert memory.handoff_read().files[0].text.endswith("Three.\n")


def test_slots_are_listed_and_cleared_one_by_one(memory):
    memory.handoff_write(content="One.")
    memory.handoff_write(content="Two.", name="api")
    assert [slot.name for slot in memory.handoff_list().files] == ["api", "handoff"]
    memory.handoff_clear()
    empty = memory.handoff_read()
    assert empty.files == []
    assert "api" in empty.warnings[0]
    with pytest.raises(NotFoundError):
        memory.handoff_clear()
