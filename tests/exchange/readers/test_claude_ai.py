import json

import pytest

from vault_tools.errors import VaultError
from vault_tools.vault.format.conversations import turns_of

ANSWER = [{"type": "thinking", "thinking": "noise"}, {"type": "text", "text": "It is 5433."}]
CHAT = {
    "uuid": "c1",
    "name": "Ports",
    "created_at": "2025-03-01T10:00:00.123456Z",
    "chat_messages": [
        {"sender": "human", "text": "Which port?", "content": []},
        {"sender": "assistant", "text": "noise It is 5433.", "content": ANSWER},
    ],
}


def test_an_export_gives_chats_and_keeps_the_account_out(memory, vault, archive):
    chats = [CHAT, {"uuid": "c2", "chat_messages": []}, {"uuid": "c3"}]
    file = archive({"conversations.json": chats, "users.json": [{}], "memories.json": ["Likes tea."]})
    result = memory.import_(file)
    assert [item.path for item in result.items] == [
        "conversations/shop/claude-ai/2025-03/2025-03-01-ports.md",
        "imports/shop/export/memories.json.md",
    ]
    turns = turns_of((vault / result.items[0].path).read_text())
    assert turns == [("user", "Which port?"), ("assistant", "It is 5433.")]
    assert [skipped.item[-2:] for skipped in result.skipped] == ["c2", "c3"]
    assert memory.import_(file).unchanged == 2


def test_read_as_chatgpt_it_is_refused_with_the_true_reason(memory, source):
    with pytest.raises(VaultError, match=r"a chat of claude\.ai"):
        memory.import_(source({"conversations.json": json.dumps([CHAT])}), format="chatgpt")
