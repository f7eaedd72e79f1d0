"""Understands one record of a Claude Code, Codex or Grok transcript.

Each `add_*_record` adds what a record says to the transcript, and returns whether it is that client's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from vault_tools.exchange.readers.json_values import keyword_at, string_at, value_at
from vault_tools.vault.format.conversations import Turn

# Claude Code stores these as messages, though nobody said them.
_CLAUDE_GENERATED_TEXTS = ("<command-", "<local-command-", "<bash-", "[Request interrupted by user")
_CLAUDE_GENERATED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# A record of Claude Code that is not a message has one of these.
_CLAUDE_KEYS = ("sessionId", "leafUuid", "snapshot")
_CODEX_RECORD_TYPES = ("session_meta", "event_msg", "response_item")
_CODEX_SPEAKERS = {
    "UserMessage": "user",
    "user_message": "user",
    "AgentMessage": "assistant",
    "agent_message": "assistant",
}
_GROK_SPEAKERS = {"user_message_chunk": "user", "agent_message_chunk": "assistant"}


class _Message(NamedTuple):
    speaker: str
    chunks: list[str]


@dataclass
class Transcript:
    """What the records of one session have said so far."""

    id: str = ""
    # Where the session ran.
    folder: str = ""
    title: str = ""
    messages: list[_Message] = field(default_factory=list)
    seen_ids: set[str] = field(default_factory=set)
    last_record_type: str = ""

    @property
    def turns(self) -> list[Turn]:
        """Each message, with its chunks joined."""
        return [Turn(message.speaker, "".join(message.chunks)) for message in self.messages]

    def add_message(self, speaker: str, text: str) -> None:
        """Start a new message."""
        self.messages.append(_Message(speaker, [text]))

    def extend_message(self, text: str) -> None:
        """Add a chunk to the last message."""
        self.messages[-1].chunks.append(text)

    def ends_with(self, speaker: str, text: str) -> bool:
        """Return whether exactly this is the last message."""
        return bool(self.messages) and self.messages[-1] == _Message(speaker, [text])

    def is_first_time(self, record_id: str) -> bool:
        """Note a record's id, and return False if it came before. A record without one is always new."""
        is_repeat = bool(record_id) and record_id in self.seen_ids
        self.seen_ids.add(record_id)
        return not is_repeat


def add_claude_record(transcript: Transcript, record: object) -> bool:
    """Add a record of Claude Code."""
    transcript.title = string_at(record, "customTitle") or transcript.title or string_at(record, "aiTitle")
    transcript.folder = transcript.folder or string_at(record, "cwd")
    record_type = keyword_at(record, "type")
    content = value_at(record, "message", "content")
    if record_type not in ("user", "assistant") or content is None:
        return bool(record_type) and any(value_at(record, key) for key in _CLAUDE_KEYS)

    # A forked session may open with its parent's records, so the last id is its own.
    transcript.id = string_at(record, "sessionId") or transcript.id
    is_generated = any(value_at(record, flag) for flag in _CLAUDE_GENERATED_FLAGS)
    if not is_generated and transcript.is_first_time(string_at(record, "uuid")):
        for text in _text_blocks(content):
            if not text.lstrip().startswith(_CLAUDE_GENERATED_TEXTS):
                transcript.add_message(record_type, text)
    return True


def add_codex_record(transcript: Transcript, record: object) -> bool:
    """Add a record of Codex.

    Each message is also a `response_item`, but so are AGENTS.md and hook text. Only events hold just speech.
    """
    record_type = string_at(record, "type")
    payload = value_at(record, "payload")
    if record_type == "session_meta" and not transcript.id:
        transcript.id = string_at(payload, "id")
        transcript.folder = string_at(payload, "cwd")
    elif record_type == "event_msg":
        _add_codex_event(transcript, payload)
    return record_type in _CODEX_RECORD_TYPES and payload is not None


def add_grok_record(transcript: Transcript, record: object) -> bool:
    """Add a record of Grok, whose messages arrive in chunks that may end in the middle of a word."""
    record_type = string_at(record, "params", "update", "sessionUpdate")
    if not record_type:
        return False
    if not transcript.is_first_time(string_at(record, "params", "_meta", "eventId")):
        return True
    transcript.id = transcript.id or string_at(record, "params", "sessionId")
    if record_type in _GROK_SPEAKERS:
        chunk = string_at(record, "params", "update", "content", "text")
        if record_type == transcript.last_record_type:
            transcript.extend_message(chunk)
        else:
            transcript.add_message(_GROK_SPEAKERS[record_type], chunk)
    transcript.last_record_type = record_type
    return True


def _add_codex_event(transcript: Transcript, event: object) -> None:
    if string_at(event, "type") == "item_completed":
        event = value_at(event, "item")
    speaker = _CODEX_SPEAKERS.get(string_at(event, "type"))
    if speaker is None:
        return
    text = string_at(event, "message") or "\n".join(_text_blocks(value_at(event, "content")))
    # A message may come both as an event of its own and as a completed item.
    if not transcript.ends_with(speaker, text):
        transcript.add_message(speaker, text)


def _text_blocks(content: object) -> Iterator[str]:
    """Yield the texts of a message's content, which is one string or a list of typed blocks."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for block in content:
            if keyword_at(block, "type") == "text":
                yield string_at(block, "text")
