import pytest

from vault_tools import UsageError


def test_config_keeps_comments_and_refuses_an_unknown_value(memory, vault):
    assert memory.config_set("mask", "Email, phone").settings == {"mask": ["email", "phone"]}
    assert "# ask: the client's permission prompt" in (vault / "vault.yaml").read_text()
    with pytest.raises(UsageError):
        memory.config_set("review", "sometimes")
    assert memory.config_unset("mask").settings == {"mask": []}
