"""Reads transcripts of Claude Code, Codex and Grok: what the person and the model said, and nothing else."""

import os
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from vault_tools.exchange.items import Found, Options, Skipped, damage_error
from vault_tools.exchange.readers import chats, codex_records, json_records, transcript_records
from vault_tools.exchange.readers.json_values import string_at, time_at
from vault_tools.exchange.readers.transcript_records import Transcript
from vault_tools.exchange.sources import Source, file_at
from vault_tools.text.phrases import phrase

# How many lines may pass before a file shows whose transcript it is, and where the session ran.
_SAMPLE_LINES = 100
# Damaged lines beyond these are only counted.
_LISTED_DAMAGED_LINES = 20

_GROK_TRANSCRIPT = "updates.jsonl"
_GROK_SUMMARY = "summary.json"
_CLAUDE_SIDE_FOLDERS = ("subagents", "tool-results")


class TranscriptReader(NamedTuple):
    """The reader of one client's transcripts."""

    client: str
    add_record: Callable[[Transcript, object], bool]

    def recognises(self, source: Source) -> bool:
        """Return whether the file is a transcript of this client."""
        if source.name.endswith(".jsonl.zst"):
            return self.client == "codex"
        return source.suffix == ".jsonl" and self.read_start(source) is not None

    def read(self, source: Source, options: Options) -> Found:
        """Yield the file's damaged lines, and then its conversation."""
        if source.suffix == ".zst":
            raise damage_error("It is compressed.", "Unpack it with `zstd -d`, then import that.")
        start = self.read_start(source) or Transcript()
        if options.only_from and not start.ran_in(options.only_from):
            return
        if start.is_subagent:
            yield Skipped(source.origin, "It is a subagent's, so nothing in it was said by you.")
            return
        chat, damaged_lines = self._read_chat(source)
        yield from _report_damaged_lines(source, damaged_lines)
        origin = f"{source.origin}#{chat.id[: chats.SHOWN_ID_CHARS]}".rstrip("#")
        yield from chats.to_items(chat, origin, source.modified)

    def read_start(self, source: Source) -> Transcript | None:
        """Return what the first lines say, if they are this client's."""
        transcript = Transcript(folder=_find_grok_folder(source))
        is_recognised = False
        with source.open() as stream:
            for record in islice(json_records.read_lines(stream), _SAMPLE_LINES):
                if self.add_record(transcript, record):
                    is_recognised = True
                if is_recognised and transcript.folder:
                    break
        return transcript if is_recognised else None

    def _read_chat(self, source: Source) -> tuple[chats.Chat, list[int]]:
        """Return the whole conversation, and the numbers of the lines that could not be parsed."""
        transcript = Transcript(title=string_at(_read_grok_summary(source), "generated_title"))
        is_recognised = False
        times = []
        damaged_lines = []
        with source.open() as stream:
            for number, record in enumerate(json_records.read_lines(stream), 1):
                if record is None:
                    damaged_lines.append(number)
                elif self.add_record(transcript, record):
                    is_recognised = True
                time = time_at(record, "timestamp")
                if time:
                    times.append(time)
        if not is_recognised:
            hint = phrase("Check the file, or leave out {--format}.")
            raise damage_error(f"It is not a transcript of {self.client}.", hint)
        chat = chats.Chat(
            client=self.client,
            id=transcript.id,
            title=transcript.title,
            turns=transcript.turns,
            started=min(times, default=None),
            revised=max(times, default=None),
        )
        return chat, damaged_lines


READERS = {
    reader.client: reader
    for reader in (
        TranscriptReader("claude-code", transcript_records.add_claude_record),
        TranscriptReader("codex", codex_records.add_record),
        TranscriptReader("grok", transcript_records.add_grok_record),
    )
}


def find_side_files(files: list[Source]) -> set[tuple[str, ...]]:
    """Return the paths of what clients keep beside a transcript: subagents, tool output, repeated turns."""
    folders = set()
    for file in files:
        if file.name == _GROK_TRANSCRIPT:
            folders.add(file.folder)
        if file.suffix == ".jsonl":
            folders.update((*file.folder, file.stem, name) for name in _CLAUDE_SIDE_FOLDERS)
    return {file.parts for file in files if file.name != _GROK_TRANSCRIPT and file.is_below(folders)}


def _report_damaged_lines(source: Source, numbers: list[int]) -> Iterator[Skipped]:
    for number in numbers[:_LISTED_DAMAGED_LINES]:
        yield Skipped(f"{source.origin}, line {number}", "It is cut off, or not JSON.", is_damage=True)
    unlisted = len(numbers) - _LISTED_DAMAGED_LINES
    if unlisted > 0:
        reason = "They are cut off, or not JSON."
        yield Skipped(f"{source.origin}, {unlisted} more lines", reason, is_damage=True)


def _read_grok_summary(source: Source) -> object:
    """Return the summary that Grok keeps beside a transcript, or None."""
    if source.on_disk is None or source.name != _GROK_TRANSCRIPT:
        return None
    summary = file_at(source.on_disk.with_name(_GROK_SUMMARY), parts=())
    if isinstance(summary, Skipped):
        return None
    return json_records.read_metadata(summary)


def _find_grok_folder(source: Source) -> str:
    """Return where a Grok session ran: from its summary, or the URL-encoded name of a folder above."""
    stated = string_at(_read_grok_summary(source), "info", "cwd")
    if stated or source.on_disk is None:
        return stated
    named = unquote(source.on_disk.parent.parent.name)
    return named if os.path.isabs(named) else ""
