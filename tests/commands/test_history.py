import pytest

from vault_tools import NotFoundError


def test_history_diff_and_rollback(memory, vault, git, lesson):
    first = memory.capture(**lesson)
    second = memory.set(first.path, base=first.revision, guidance="Run yarn.", reason="We switched.")
    assert [(v.version, v.commit, v.reason) for v in memory.history(first.id).versions] == [
        (1, first.commit, ""),
        (2, second.commit, "We switched."),
    ]
    assert "+Run yarn." in memory.diff(first.path, 1, second.commit[:8]).diff.splitlines()
    back = memory.rollback(first.path, 1)
    assert (back.revision, git(vault, "rev-parse", "HEAD~")) == (first.revision, second.commit)
    with pytest.raises(NotFoundError, match="version 9"):
        memory.rollback(first.path, 9)


def test_history_includes_commits_made_with_plain_git(memory, vault, git, by_hand):
    path = memory.remember("First.").path
    by_hand(path, "Second.")
    git(vault, "commit", "-qam", "Reword")
    assert [version.subject for version in memory.history(path).versions] == ["remember: First", "Reword"]
