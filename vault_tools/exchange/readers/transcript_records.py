"""Understands one record of a Claude Code or Grok transcript, and collects what any transcript says.

Each `add_*_record` adds what a record says to the transcript, and returns whether it is that client's.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vault_tools.exchange.readers.json_values import keyword_at, string_at, text_blocks, value_at
from vault_tools.vault.format.conversations import Turn

# Claude Code stores these as messages, though nobody said them.
_CLAUDE_GENERATED_TEXTS = ("<command-", "<local-command-", "<bash-", "[Request interrupted by user")
_CLAUDE_GENERATED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_CLAUDE_COMMAND_PART = re.compile(r"(?s)<command-(name|args)>(.*?)</command-\1>")
# A record of Claude Code that is not a message has one of these.
_CLAUDE_KEYS = ("sessionId", "leafUuid", "snapshot")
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
    # The turns as the model was sent them. Hook text may be among them, so `messages` go first.
    model_turns: list[Turn] = field(default_factory=list)
    # Whether another agent gave the orders.
    is_subagent: bool = False
    seen_ids: set[str] = field(default_factory=set)
    last_record_type: str = ""

    @property
    def turns(self) -> list[Turn]:
        """Each message, with its chunks joined."""
        said = [Turn(message.speaker, "".join(message.chunks)) for message in self.messages]
        return said or self.model_turns

    def ran_in(self, folders: tuple[Path, ...]) -> bool:
        """Return whether the session is known to have run below one of `folders`."""
        if not self.folder or "\0" in self.folder:
            return False
        real = Path(os.path.realpath(self.folder))
        return any(real.is_relative_to(folder) for folder in folders)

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
    if _was_typed_mid_turn(value_at(record, "attachment")):
        record_type = "user"
        content = value_at(record, "attachment", "prompt")
    if record_type not in ("user", "assistant") or content is None:
        return bool(record_type) and any(value_at(record, key) for key in _CLAUDE_KEYS)

    # A forked session may open with its parent's records, so the last id is its own.
    transcript.id = string_at(record, "sessionId") or transcript.id
    _add_claude_message(transcript, record_type, record, content)
    return True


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


def _add_claude_message(transcript: Transcript, speaker: str, record: object, content: object) -> None:
    is_generated = any(value_at(record, flag) for flag in _CLAUDE_GENERATED_FLAGS)
    if is_generated or not transcript.is_first_time(string_at(record, "uuid")):
        return
    for text in text_blocks(content):
        if not text.lstrip().startswith(_CLAUDE_GENERATED_TEXTS):
            transcript.add_message(speaker, text)
        elif command := _read_typed_command(text):
            transcript.add_message(speaker, command)


def _was_typed_mid_turn(attachment: object) -> bool:
    """Return whether an attachment is the person's. Notices and other agents' messages are queued too."""
    return (
        string_at(attachment, "type") == "queued_command"
        and string_at(attachment, "commandMode") in ("", "prompt")
        and string_at(attachment, "origin", "kind") in ("", "human")
        and not value_at(attachment, "isMeta")
    )


def _read_typed_command(text: str) -> str:
    """Return a slash command as it was typed. It is empty if the person added no words to it."""
    parts = dict(_CLAUDE_COMMAND_PART.findall(text))
    words = parts.get("args", "").strip()
    if not words or not text.lstrip().startswith("<command-"):
        return ""
    return f"{parts.get('name', '')} {words}".strip()
