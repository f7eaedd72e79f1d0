import pytest

from vault_tools import VaultError


def test_only_a_real_commit_is_marked_as_seen(memory):
    first = memory.remember("One fact.")
    second = memory.remember("Another thing.")
    with pytest.raises(VaultError, match="no commit"):
        memory.review_done(commit="nonsense")
    memory.review_done(commit=first.commit[:8])
    assert [change.path for change in memory.review().captured] == [second.path]
