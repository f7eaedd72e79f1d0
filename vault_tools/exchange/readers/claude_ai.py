"""Reads the export of claude.ai: what the person and the model said in each chat."""

import re

from vault_tools.exchange.items import Found, Options, Skipped
from vault_tools.exchange.readers import chats, json_records
from vault_tools.exchange.readers.json_values import keyword_at, string_at, text_blocks, time_at, value_at
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import decode_unicode
from vault_tools.vault.format.conversations import Turn

# How much of a file is searched for the key of a conversation.
_SAMPLE_BYTES = 65_536
_MESSAGES_KEY = re.compile(r'"chat_messages"\s*:\s*\[')
_SPEAKERS = {"human": "user", "assistant": "assistant"}


def recognises(source: Source) -> bool:
    """Return whether the file holds claude.ai's chats. Its name does not tell: ChatGPT uses the same."""
    if source.suffix != ".json":
        return False
    return _MESSAGES_KEY.search(decode_unicode(source.head(_SAMPLE_BYTES))) is not None


def read(source: Source, options: Options) -> Found:
    """Yield each conversation of the file, or why it is left out."""
    with source.open() as stream:
        for number, record in enumerate(json_records.read_list(stream, "conversations"), 1):
            yield from _read_conversation(record, number, source)


def _read_conversation(record: object, number: int, source: Source) -> Found:
    chat_id = string_at(record, "uuid")
    origin = f"{source.origin}#{chat_id[: chats.SHOWN_ID_CHARS] or number}"
    messages = value_at(record, "chat_messages")
    if not isinstance(messages, list):
        yield Skipped(origin, "It is not a conversation: it has no `chat_messages`.", is_damage=True)
        return
    chat = chats.Chat(
        client="claude-ai",
        id=chat_id,
        title=string_at(record, "name"),
        turns=[_to_turn(message) for message in messages if keyword_at(message, "sender") in _SPEAKERS],
        started=time_at(record, "created_at"),
        revised=time_at(record, "updated_at"),
    )
    yield from chats.to_items(chat, origin, source.modified)


def _to_turn(message: object) -> Turn:
    """Return a message as a turn. Its `text` may include the reasoning, so its blocks go first."""
    blocks = value_at(message, "content") or string_at(message, "text")
    return Turn(_SPEAKERS[keyword_at(message, "sender")], "\n\n".join(text_blocks(blocks)))
