"""The transcripts of Claude Code, Codex and Grok: what the person and the model said, and nothing else."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from vault_tools.exchange.items import Found, Options, Skipped, damaged
from vault_tools.exchange.readers import chats, json_records
from vault_tools.exchange.readers.json_records import at, keyword, moment, string
from vault_tools.exchange.sources import Source, file_at
from vault_tools.vault.format.conversations import Turn

_SNIFFED_LINES = 100
_NAMED_LINES = 20
_CLAUDE_NOISE = ("<command-", "<local-command-", "<bash-", "[Request interrupted by user")
_CLAUDE_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
_CODEX_SPEAKERS = {
    **dict.fromkeys(("UserMessage", "user_message"), "user"),
    **dict.fromkeys(("AgentMessage", "agent_message"), "assistant"),
}
_GROK_SPEAKERS = {"user_message_chunk": "user", "agent_message_chunk": "assistant"}


@dataclass
class Transcript:
    id: str = ""
    folder: str = ""
    title: str = ""
    said: list[tuple[str, list[str]]] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    last_kind: str = ""

    @property
    def turns(self) -> list[Turn]:
        return [Turn(speaker, "".join(chunks)) for speaker, chunks in self.said]

    def add(self, speaker: str, text: str, continues: bool = False) -> None:
        if not continues:
            self.said.append((speaker, []))
        self.said[-1][1].append(text)

    def is_repeat(self, record_id: str) -> bool:
        known = record_id in self.seen
        self.seen.add(record_id)
        return known and bool(record_id)


class Client(NamedTuple):
    """`take` adds what one record says to the transcript, and tells whether the record is this client's."""

    name: str
    take: Callable[[Transcript, object], bool]

    def recognises(self, source: Source) -> bool:
        if source.name.endswith(".jsonl.zst"):
            return self.name == "codex"
        return source.suffix == ".jsonl" and self.opening(source) is not None

    def opening(self, source: Source) -> Transcript | None:
        """What the first lines say, if they are this client's."""
        transcript, is_ours = Transcript(folder=_grok_folder(source)), False
        with source.open() as stream:
            for record in islice(json_records.of_lines(stream), _SNIFFED_LINES):
                is_ours |= self.take(transcript, record)
                if is_ours and transcript.folder:
                    break
        return transcript if is_ours else None

    def read(self, source: Source, options: Options) -> Found:
        if source.suffix == ".zst":
            raise damaged("It is compressed.", "Unpack it with `zstd -d`, then import that.")
        if options.only_from and not ran_in(self.opening(source), options.only_from):
            return
        transcript, is_ours = Transcript(title=_grok_title(source)), False
        times, broken = list[float](), list[int]()
        with source.open() as stream:
            for number, record in enumerate(json_records.of_lines(stream), 1):
                is_ours |= self.take(transcript, record)
                broken += [number] * (record is None)
                times += filter(None, [moment(at(record, "timestamp"))])
        if not is_ours:
            raise damaged(f"It is not a transcript of {self.name}.", "Check the file, or leave out --format.")
        for number in broken[:_NAMED_LINES]:
            yield Skipped(f"{source.origin}, line {number}", "It is cut off, or not JSON.", True)
        if rest := broken[_NAMED_LINES:]:
            yield Skipped(f"{source.origin}, {len(rest)} more lines", "They are cut off, or not JSON.", True)
        first, last = min(times, default=None), max(times, default=None)
        chat = chats.Chat(self.name, transcript.id, transcript.title, transcript.turns, first, last)
        yield from chats.items_of(chat, f"{source.origin}#{transcript.id[:100]}".rstrip("#"), source.modified)


def ran_in(transcript: Transcript | None, folders: tuple[Path, ...]) -> bool:
    if transcript is None or not transcript.folder or "\0" in transcript.folder:
        return False
    return any(map(Path(os.path.realpath(transcript.folder)).is_relative_to, folders))


def accessories(files: list[Source]) -> set[tuple[str, ...]]:
    """What the clients keep beside a transcript: subagents, tool output, and the same turns again."""
    grok = {file.parts[:-1] for file in files if file.name == "updates.jsonl"}
    claude = {(*file.parts[:-1], file.name[:-6]) for file in files if file.suffix == ".jsonl"}
    own = grok | {(*session, name) for session in claude for name in ("subagents", "tool-results")}
    return {file.parts for file in files if file.name != "updates.jsonl" and file.is_below(own)}


def _claude(transcript: Transcript, record: object) -> bool:
    kind, content = keyword(record, "type"), at(record, "message", "content")
    transcript.title = string(record, "customTitle") or transcript.title or string(record, "aiTitle")
    transcript.folder = transcript.folder or string(record, "cwd")
    if kind not in ("user", "assistant") or content is None:
        return bool(kind) and any(at(record, key) for key in ("sessionId", "leafUuid", "snapshot"))
    # A forked session may open with its parent's records, so the last id is its own.
    transcript.id = string(record, "sessionId") or transcript.id
    if not any(at(record, flag) for flag in _CLAUDE_FLAGS) and not transcript.is_repeat(
        string(record, "uuid")
    ):
        for text in _texts(content):
            if not text.lstrip().startswith(_CLAUDE_NOISE):
                transcript.add(kind, text)
    return True


def _codex(transcript: Transcript, record: object) -> bool:
    """Each message is also a `response_item`, and so are AGENTS.md and hook text. Events hold only speech."""
    kind, payload = string(record, "type"), at(record, "payload")
    if kind == "session_meta" and not transcript.id:
        transcript.id, transcript.folder = string(payload, "id"), string(payload, "cwd")
    item = at(payload, "item") if string(payload, "type") == "item_completed" else payload
    if kind == "event_msg" and (speaker := _CODEX_SPEAKERS.get(string(item, "type"))):
        text = string(item, "message") or "\n".join(_texts(at(item, "content")))
        if transcript.said[-1:] != [(speaker, [text])]:
            transcript.add(speaker, text)
    return kind in ("session_meta", "event_msg", "response_item") and payload is not None


def _grok(transcript: Transcript, record: object) -> bool:
    """A message arrives in chunks, which may end in the middle of a word."""
    kind = string(record, "params", "update", "sessionUpdate")
    if not kind or transcript.is_repeat(string(record, "params", "_meta", "eventId")):
        return bool(kind)
    transcript.id = transcript.id or string(record, "params", "sessionId")
    if speaker := _GROK_SPEAKERS.get(kind):
        chunk = string(record, "params", "update", "content", "text")
        transcript.add(speaker, chunk, continues=kind == transcript.last_kind)
    transcript.last_kind = kind
    return True


def _texts(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        yield from (string(block, "text") for block in content if keyword(block, "type") == "text")


def _grok_summary(source: Source) -> object:
    if source.on_disk is None or source.name != "updates.jsonl":
        return None
    summary = file_at(source.on_disk.with_name("summary.json"), ())
    return json_records.of_file(summary) if isinstance(summary, Source) else None


def _grok_title(source: Source) -> str:
    return string(_grok_summary(source), "generated_title")


def _grok_folder(source: Source) -> str:
    named = unquote(source.on_disk.parent.parent.name) if source.on_disk else ""
    return string(_grok_summary(source), "info", "cwd") or (named if os.path.isabs(named) else "")


CLIENTS = {
    client.name: client
    for client in (Client("claude-code", _claude), Client("codex", _codex), Client("grok", _grok))
}
