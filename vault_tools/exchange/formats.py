"""Recognises what each file is, and hands it to the reader of that format."""

import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import encrypted_pack, sources
from vault_tools.exchange.items import Found, Notice, Options, Skipped
from vault_tools.exchange.readers import (
    chatgpt,
    decisions,
    instruction_files,
    markdown_notes,
    originals,
    transcripts,
)
from vault_tools.exchange.sources import Source


class Format(NamedTuple):
    recognises: Callable[[Source], bool]
    read: Callable[[Source, Options], Found]
    suffixes: tuple[str, ...]


# The first that recognises a file gets it.
FORMATS = {
    "chatgpt": Format(chatgpt.recognises, chatgpt.read, (".json",)),
    **{name: Format(c.recognises, c.read, (".jsonl", ".zst")) for name, c in transcripts.CLIENTS.items()},
    "rules": Format(instruction_files.recognises, instruction_files.read, markdown_notes.SUFFIXES),
    "adr": Format(decisions.recognises, decisions.read, markdown_notes.SUFFIXES),
    "notes": Format(markdown_notes.recognises, markdown_notes.read, markdown_notes.SUFFIXES),
    "file": Format(lambda source: True, originals.read, ("",)),
}


def recognise(source: Source) -> str:
    return next(name for name, format_ in FORMATS.items() if format_.recognises(source))


class ImportReader:
    """One pass over a file or a folder. A fault in one file is reported, and the others are still read."""

    def __init__(self, forced: str | None, options: Options, progress: Callable[[str, int, int], None]):
        self._forced, self._options, self._progress = forced, options, progress
        self._done = self._total = 0

    def of_file(self, source: Source) -> Found:
        self._total += source.size
        yield from self._guarded(source, alone=True)

    def of_folder(self, folder: Path, vault: Path) -> Found:
        return self._of_all(sources.in_folder(folder, vault))

    def _of_all(self, listed: Iterable[Source | Skipped]) -> Found:
        files = []
        for entry in listed:
            if isinstance(entry, Skipped):
                yield entry
            else:
                files.append(entry)
        if self._forced not in ("file", "notes"):
            yield from chatgpt.missing_parts(files)
            noise = chatgpt.accessories(files) | transcripts.accessories(files)
            files = [source for source in files if source.parts not in noise]
            if noise and not self._options.only_from:
                yield Notice(
                    f"Left out what lies beside the chats (media, account data, tool output): {len(noise)}."
                )
        self._total += sum(source.size for source in files)
        for source in files:
            yield from self._guarded(source, alone=False)

    def _guarded(self, source: Source, alone: bool) -> Found:
        done = self._done
        try:
            yield from self._read(source, alone)
        except VaultError as error:
            yield Skipped(source.origin, str(error), True)
        except sources.ARCHIVE_ERRORS as error:
            reason = f"The archive is cut off or damaged ({error}). Download or copy it again."
            yield Skipped(source.origin, reason, True)
        except OSError as error:
            yield Skipped(source.origin, f"It cannot be read: {error.strerror}. Fix its permissions.", True)
        self._done = max(self._done, done + source.size)

    def _read(self, source: Source, alone: bool) -> Found:
        self._progress("Reading", self._done, self._total)
        is_archive = source.suffix == ".zip" or (self._forced == "chatgpt" and source.head(2) == b"PK")
        if is_archive and source.on_disk and self._forced != "file":
            self._total -= source.size
            with zipfile.ZipFile(source.on_disk) as archive:
                yield from self._of_all(sources.in_archive(archive, source))
            return
        name = self._forced or recognise(source)
        is_hidden = not alone and any(part.startswith(".") for part in source.parts[1:])
        if self._options.only_from and name not in transcripts.CLIENTS:
            return
        if not source.size:
            yield Skipped(source.origin, "It is empty.", alone)
        elif name == "file" and not self._forced and encrypted_pack.recognises(source):
            yield Skipped(source.origin, "It is a pack. Import it by itself, with its passphrase.")
        elif is_hidden and name in ("notes", "file"):
            yield Skipped(source.origin, "It is hidden. To keep it, import it by itself.")
        elif not alone and not source.name.lower().endswith(FORMATS[name].suffixes) and self._forced:
            yield Skipped(source.origin, f"It is not in the format {name}. Leave out --format to take it.")
        else:
            yield from self._watched(source, FORMATS[name])

    def _watched(self, source: Source, format_: Format) -> Found:
        """Moves the progress bar within a long file too."""
        streams: list[IO[bytes]] = []

        def opened() -> IO[bytes]:
            streams.append(source.open())
            return streams[-1]

        for found in format_.read(source._replace(open=opened), self._options):
            position = streams[-1].tell() if streams and not streams[-1].closed else source.size
            self._progress("Reading", self._done + position, self._total)
            yield found
