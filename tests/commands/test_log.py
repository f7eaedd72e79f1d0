import pytest

from vault_tools import UsageError, VaultError


def test_a_decision_is_added_whole_and_never_replaced_or_retired(memory):
    decision = {"title": "Use Postgres", "what": "Postgres.", "why": "JSON columns.", "instead_of": "MySQL."}
    first = memory.log_write(**decision)
    second = memory.log_write(**decision)
    assert second.path == first.path.replace(".md", "-2.md")
    assert len(memory.log_search("mysql").hits) == 2
    assert memory.search("mysql").hits == []
    with pytest.raises(VaultError, match="may not change"):
        memory.retire(first.path, base=first.revision, reason="No.")
    with pytest.raises(UsageError, match="--instead-of"):
        memory.log_write(**{**decision, "instead_of": ""})
