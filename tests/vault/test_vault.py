import pytest

from vault_tools import VaultError


def test_a_newer_format_is_refused(memory, by_hand):
    by_hand("vault.yaml", "format: 2\n")
    with pytest.raises(VaultError, match="format 2"):
        memory.search("x")
