import pytest

from vault_tools import UsageError, VaultError


def test_decisions_only_ever_grow(memory):
    decision = {"title": "Use Postgres", "what": "Postgres.", "why": "JSON columns.", "instead_of": "MySQL."}
    first, second = memory.log_write(**decision), memory.log_write(**decision)
    assert second.path == first.path.replace(".md", "-2.md")
    assert (len(memory.log_search("mysql").hits), memory.search("mysql").hits) == (2, [])
    with pytest.raises(VaultError, match="may not change"):
        memory.retire(first.path, base=first.revision, reason="No.")
    with pytest.raises(UsageError, match="--instead-of"):
        memory.log_write(**{**decision, "instead_of": ""})
