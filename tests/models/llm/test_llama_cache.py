import pytest

from vault_tools import VaultError
from vault_tools.models.llm import llama_cache
from vault_tools.vault.vault import Vault


def test_llama_slots_are_recorded_until_they_are_erased(memory, vault, llm, lesson):
    path = memory.capture(**lesson).path
    ours = Vault(vault, "personal")
    memory.ask("How do I install?")
    assert llama_cache.registered(ours) == []
    assert "id_slot" not in llm.requests[0]
    llm.slots = 4
    memory.ask("How do I install?")
    [slot] = llama_cache.registered(ours)
    assert slot.paths == [path]
    assert llm.requests[1]["id_slot"] == slot.number
    assert llm.requests[1]["cache_prompt"] is True
    llm.script.append(501)
    with pytest.raises(VaultError, match="slot-save-path"):
        llama_cache.erase(ours, slot)
    assert llama_cache.registered(ours) == [slot]
    llama_cache.erase(ours, slot)
    assert llama_cache.registered(ours) == []
    assert llm.requests[-1]["path"] == f"/slots/{slot.number}?action=erase"
