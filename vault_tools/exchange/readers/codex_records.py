"""Understands one record of a Codex rollout, in each of the layouts that Codex has written."""

import re

from vault_tools.exchange.readers.json_values import keyword_at, string_at, text_blocks, value_at
from vault_tools.exchange.readers.transcript_records import Transcript
from vault_tools.vault.format.conversations import Turn

_RECORD_TYPES = ("session_meta", "event_msg", "response_item")
_SPEAKERS = {
    "UserMessage": "user",
    "user_message": "user",
    "AgentMessage": "assistant",
    "agent_message": "assistant",
}
_MODEL_TEXT_BLOCKS = ("input_text", "output_text")
# What Codex sends in the person's name: AGENTS.md, a skill, or an element such as <environment_context>.
_GENERATED = re.compile(r"(?s)# AGENTS\.md instructions.*|<(skill|[a-z]+(?:_[a-z]+)+)\b.*</\1>")
_FOLDER = re.compile(r"(?s)<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)")


def add_record(transcript: Transcript, record: object) -> bool:
    """Add what a record says to the transcript, and return whether it is Codex's."""
    record_type = string_at(record, "type")
    payload = value_at(record, "payload")
    if payload is None:
        return _add_bare_record(transcript, record)
    if record_type == "session_meta" and not transcript.id:
        transcript.id = string_at(payload, "id")
        transcript.folder = string_at(payload, "cwd")
        has_parent = value_at(payload, "source", "subagent") is not None
        transcript.is_subagent = has_parent or keyword_at(payload, "thread_source") == "subagent"
    elif record_type == "event_msg":
        _add_event(transcript, payload)
    elif record_type == "response_item":
        _add_model_message(transcript, payload)
    return record_type in _RECORD_TYPES


def _add_bare_record(transcript: Transcript, record: object) -> bool:
    """Add a record of the oldest layout: a line with the session's id, and then what the model was sent."""
    if isinstance(record, dict) and {"id", "timestamp"} <= record.keys() and "type" not in record:
        transcript.id = transcript.id or string_at(record, "id")
    return _add_model_message(transcript, record)


def _add_event(transcript: Transcript, event: object) -> None:
    if string_at(event, "type") == "item_completed":
        event = value_at(event, "item")
    speaker = _SPEAKERS.get(string_at(event, "type"))
    if speaker is None:
        return
    text = string_at(event, "message") or "\n".join(text_blocks(value_at(event, "content")))
    # A message may come both as an event of its own and as a completed item.
    if not transcript.ends_with(speaker, text):
        transcript.add_message(speaker, text)


def _add_model_message(transcript: Transcript, message: object) -> bool:
    """Note a message as the model saw it, and return whether it is one."""
    content = value_at(message, "content")
    if string_at(message, "type") != "message" or not isinstance(content, list):
        return False
    speaker = string_at(message, "role")
    texts = list(text_blocks(content, _MODEL_TEXT_BLOCKS))
    for text in texts:
        if speaker == "user" and _GENERATED.fullmatch(text.strip()):
            if folder := _FOLDER.search(text):
                transcript.folder = transcript.folder or folder[1].strip()
        elif speaker in ("user", "assistant"):
            transcript.model_turns.append(Turn(speaker, text))
    return bool(texts)
