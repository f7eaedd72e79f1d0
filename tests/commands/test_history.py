import pytest

from vault_tools import NotFoundError


def test_an_earlier_version_is_listed_compared_and_restored(memory, vault, git, lesson):
    first = memory.capture(**lesson)
    second = memory.set(first.path, base=first.revision, guidance="Run yarn.", reason="We switched.")
    versions = memory.history(first.id).versions
    assert [(version.version, version.commit, version.reason) for version in versions] == [
        (1, first.commit, ""),
        (2, second.commit, "We switched."),
    ]
    assert "+Run yarn." in memory.diff(first.path, 1, second.commit[:8]).diff.splitlines()
    back = memory.rollback(first.path, 1)
    assert back.revision == first.revision
    assert git(vault, "rev-parse", "HEAD~") == second.commit
    with pytest.raises(NotFoundError, match="version 9"):
        memory.rollback(first.path, 9)


def test_history_includes_commits_made_with_plain_git(memory, vault, git, by_hand):
    path = memory.remember("First.").path
    by_hand(path, "Second.")
    git(vault, "commit", "-qam", "Reword")
    assert [version.subject for version in memory.history(path).versions] == ["remember: First", "Reword"]


def changed_lines(difference):
    return [line for line in difference.diff.splitlines()[2:] if line[0] in "+-"]


def test_diff_without_versions_shows_the_last_change(memory, by_hand):
    first = memory.save(path="projects/shop/a.md", base="new", content="One.\n", reason="Start.")
    assert changed_lines(memory.diff(first.path)) == ["+One."]
    second = memory.save(path=first.path, base=first.revision, content="Two.\n", reason="Next.")
    moved = memory.move(first.path, base=second.revision, global_=True)
    assert changed_lines(memory.diff(moved.path)) == ["-One.", "+Two."]
    by_hand(moved.path, "Three.\n")
    assert changed_lines(memory.diff(moved.path)) == ["-Two.", "+Three."]
    memory.retire(moved.path, base=memory.read(moved.path).files[0].revision, reason="Done.")
    assert changed_lines(memory.diff(moved.path)) == ["-Three."]
