from concurrent.futures import ThreadPoolExecutor

import pytest

from vault_tools import VaultError


def test_a_checkpoint_is_searchable_readable_and_written_once(memory, saved_chat, chat_turns):
    again = memory.checkpoint(conversation="chat", idempotency_key="1", turns=chat_turns)
    assert again.status == "duplicate"
    assert again.path == saved_chat.path
    assert again.commit == saved_chat.commit
    assert [hit.path for hit in memory.search("walrus", kinds=["conversation"]).hits] == [saved_chat.path]
    assert "walrus" in memory.read(saved_chat.id).files[0].text
    assert list(map(vars, memory.reflect_prepare("chat").turns)) == chat_turns
    with pytest.raises(VaultError, match="other turns"):
        memory.checkpoint(conversation="chat", idempotency_key="1", turns=chat_turns[:1])


def test_racing_retries_save_each_batch_once(memory, chat_turns):
    def save(key):
        return memory.checkpoint(conversation="../a b", idempotency_key=key, turns=chat_turns).status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(save, "1122")) == ["active", "active", "duplicate", "duplicate"]
    assert len(memory.reflect_prepare("../a b").turns) == 4


@pytest.mark.parametrize("turns", ["{", "[]", '[{"role": "user"}]', "[1]", '{"role": "user", "text": " "}'])
def test_malformed_turns_are_refused(cli, vault, turns):
    assert cli("checkpoint", "--conversation", "c", "--idempotency-key", "1", "--turns", turns).code == 2
    assert not vault.exists()
