"""Recognises the format of each file, and hands it to the reader of that format."""

import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import encrypted_pack, sources
from vault_tools.exchange.items import Found, Item, Notice, Options, Skipped
from vault_tools.exchange.readers import (
    chatgpt,
    claude_ai,
    decisions,
    instruction_files,
    knowledge_graph,
    laos,
    markdown_notes,
    memory_core,
    originals,
    transcripts,
)
from vault_tools.exchange.sources import Source
from vault_tools.text.phrases import phrase, sentences
from vault_tools.text.progress import Progress

_ZIP_MAGIC = b"PK"


class Format(NamedTuple):
    """The reader of one format. Forced on a folder, it gets the files that end in one of `suffixes`."""

    recognises: Callable[[Source], bool]
    read: Callable[[Source, Options], Found]
    suffixes: tuple[str, ...]


# The first that recognises a file gets it.
FORMATS = {
    "claude-ai": Format(claude_ai.recognises, claude_ai.read, (".json",)),
    "chatgpt": Format(chatgpt.recognises, chatgpt.read, (".json",)),
    **{
        name: Format(reader.recognises, reader.read, (".jsonl", ".zst"))
        for name, reader in transcripts.READERS.items()
    },
    "mcp-memory": Format(knowledge_graph.recognises, knowledge_graph.read, knowledge_graph.SUFFIXES),
    "memory-core": Format(memory_core.recognises, memory_core.read, markdown_notes.SUFFIXES),
    "laos": Format(laos.recognises, laos.read, markdown_notes.SUFFIXES),
    "rules": Format(instruction_files.recognises, instruction_files.read, markdown_notes.SUFFIXES),
    "adr": Format(decisions.recognises, decisions.read, markdown_notes.SUFFIXES),
    "notes": Format(markdown_notes.recognises, markdown_notes.read, markdown_notes.SUFFIXES),
    "file": Format(lambda source: True, originals.read, ("",)),
}


def recognise(source: Source) -> str:
    """Return the name of the file's format."""
    return next(name for name, format_ in FORMATS.items() if format_.recognises(source))


class ImportReader:
    """One pass over a file or a folder. A fault in one file is reported, and the others are still read."""

    def __init__(self, forced: str | None, options: Options, progress: Progress):
        self._forced_format = forced
        self._options = options
        self._progress = progress
        self._done_bytes = 0
        self._total_bytes = 0

    def read_file(self, source: Source) -> Found:
        """Yield what one file or ZIP archive holds."""
        self._total_bytes += source.size
        yield from self._read_or_skip(source, is_alone=True)

    def read_folder(self, folder: Path, vault: Path) -> Found:
        """Yield what the files below `folder` hold, leaving out the vault itself."""
        return self._read_all(sources.list_folder(folder, vault))

    def _read_all(self, listed: Iterable[Source | Skipped]) -> Found:
        files = []
        for entry in listed:
            if isinstance(entry, Skipped):
                yield entry
            else:
                files.append(entry)
        if self._forced_format not in ("file", "notes"):
            yield from chatgpt.find_missing_parts(files)
            side_files = chatgpt.find_side_files(files) | transcripts.find_side_files(files)
            files = [source for source in files if source.parts not in side_files]
            if side_files and not self._options.only_from:
                count = len(side_files)
                yield Notice(
                    f"Left out what lies beside the chats (media, account data, tool output): {count}."
                )
        self._total_bytes += sum(source.size for source in files)
        for source in files:
            yield from self._read_or_skip(source, is_alone=False)

    def _read_or_skip(self, source: Source, is_alone: bool) -> Found:
        """Read a file, and turn any fault into a `Skipped`. `is_alone` says that the person named it."""
        done_before = self._done_bytes
        try:
            yield from self._read(source, is_alone)
        except VaultError as error:
            yield Skipped(source.origin, sentences(error.message, error.hint), is_damage=True)
        except sources.ARCHIVE_ERRORS as error:
            reason = f"The archive is cut off or damaged ({error}). Download or copy it again."
            yield Skipped(source.origin, reason, is_damage=True)
        except OSError as error:
            yield Skipped(source.origin, sources.explain_unreadable(error), is_damage=True)
        self._done_bytes = max(self._done_bytes, done_before + source.size)

    def _read(self, source: Source, is_alone: bool) -> Found:
        self._progress("Reading", self._done_bytes, self._total_bytes)
        if source.on_disk and self._is_archive(source):
            # Its members are counted in its place.
            self._total_bytes -= source.size
            with zipfile.ZipFile(source.on_disk) as archive:
                yield from self._read_all(sources.list_archive(archive, source))
            return
        format_name = self._forced_format or recognise(source)
        if self._options.only_from and format_name not in transcripts.READERS:
            return
        skipped = self._reason_to_skip(source, format_name, is_alone)
        if skipped:
            yield skipped
        else:
            yield from self._read_with_progress(source, FORMATS[format_name])

    def _is_archive(self, source: Source) -> bool:
        if source.suffix == ".zip":
            return self._forced_format != "file"
        return self._forced_format in ("chatgpt", "claude-ai") and source.head(len(_ZIP_MAGIC)) == _ZIP_MAGIC

    def _reason_to_skip(self, source: Source, format_name: str, is_alone: bool) -> Skipped | None:
        if not source.size:
            return Skipped(source.origin, "It is empty.", is_damage=is_alone)
        if format_name == "file" and not self._forced_format and encrypted_pack.recognises(source):
            return Skipped(source.origin, "It is a pack. Import it by itself, with its passphrase.")
        if is_alone:
            return None
        is_hidden = any(part.startswith(".") for part in source.parts[1:])
        if is_hidden and format_name in ("notes", "file"):
            return Skipped(source.origin, "It is hidden. To keep it, import it by itself.")
        if self._forced_format and not source.name.lower().endswith(FORMATS[format_name].suffixes):
            hint = phrase("Leave out {--format} to take it.")
            return Skipped(source.origin, sentences(f"It is not in the format {format_name}.", hint))
        return None

    def _read_with_progress(self, source: Source, format_: Format) -> Found:
        """Read a file, and move the progress bar to the reader's position after each item."""
        stream: IO[bytes] | None = None

        def open_and_remember() -> IO[bytes]:
            nonlocal stream
            stream = source.open()
            return stream

        for found in format_.read(source._replace(open=open_and_remember), self._options):
            position = source.size
            if stream is not None and not stream.closed:
                position = stream.tell()
            self._progress("Reading", self._done_bytes + position, self._total_bytes)
            if isinstance(found, Item) and format_ is not FORMATS["file"]:
                found = found._replace(file_identity=originals.identify(source))
            yield found
