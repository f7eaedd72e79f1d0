"""Streams the records of a JSON list or of JSON Lines, and picks values out of them without trusting them."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from vault_tools.errors import VaultError
from vault_tools.exchange.items import damaged
from vault_tools.exchange.sources import READ_ERRORS, Source, text_of
from vault_tools.text import dates
from vault_tools.text.decoding import encoding_of
from vault_tools.vault import limits

RECORD_CHARS = 32_000_000

_CHUNK_CHARS = 1 << 20
_GAP = re.compile(r"[\s,]*")
# A character that is cut in two must not make UTF-8 look like another encoding.
_NOT_ASCII = bytes(range(128, 256))
_DECODER = json.JSONDecoder(strict=False)


def of_list(stream: IO[bytes], key: str) -> Iterator[object]:
    """The elements of a list that is the whole file, or the value of `key` in it. Else the one object."""
    text = _decoded(stream)
    buffer = text.read(_CHUNK_CHARS)
    opening = re.match(rf'(?s)\s*(?:(?:\{{.*?"{key}"\s*:\s*)?(\[)|(?=\{{))', buffer)
    if opening is None:
        raise damaged(f"It is not a JSON list of {key}.", "Check the file, or leave out --format.")
    at, count = opening.end(), 0
    while opening[1] or not count:
        at = gap.end() if (gap := _GAP.match(buffer, at)) else at
        if buffer.startswith("]", at):
            return
        try:
            record, at = _DECODER.raw_decode(buffer, at)
        except (ValueError, RecursionError):
            # The record goes on beyond the buffer. Doubling keeps the repeated parsing linear.
            rest = len(buffer) - at
            more = text.read(max(0, min(max(_CHUNK_CHARS, rest), RECORD_CHARS - rest)))
            if not more:
                fault = "cut off" if rest < RECORD_CHARS else f"over {RECORD_CHARS:,} characters long"
                problem = f"Record {count + 1} is damaged or {fault}, so reading stopped there."
                raise damaged(problem, "Get the file again, and import that.") from None
            buffer, at = buffer[at:] + more, 0
        else:
            count += 1
            yield record


def of_lines(stream: IO[bytes]) -> Iterator[object]:
    """One value for each line: None if it is damaged or too long, and nothing of interest if it is blank."""
    text = _decoded(stream)
    while line := text.readline(RECORD_CHARS):
        record = None
        with suppress(ValueError, RecursionError):
            record = _DECODER.decode(line.lstrip("\ufeff")) if line.strip() else {}
        while line and not line.endswith("\n"):
            line = text.readline(_CHUNK_CHARS)
        yield record


def of_file(source: Source) -> object:
    """A small file that only describes others. None if it cannot be read, since they are read without it."""
    with suppress(VaultError, ValueError, RecursionError, *READ_ERRORS):
        return _DECODER.decode(text_of(source.read(limits.FILE_BYTES)))
    return None


def at(record: object, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def string(record: object, *keys: str) -> str:
    return value if isinstance(value := at(record, *keys), str) else ""


def keyword(record: object, *keys: str) -> str:
    return string(record, *keys).strip().lower()


def moment(value: object) -> float | None:
    """A time given as text, or in seconds or milliseconds."""
    with suppress(ValueError, TypeError, OverflowError):
        is_spelled = isinstance(value, str) and not value.replace(".", "").isdigit()
        seconds = dates.parse(str(value)) if is_spelled else float(str(value))
        seconds = seconds / 1000 if seconds > 1e11 else seconds
        return seconds if 0 < seconds < 1e11 else None
    return None


def _decoded(stream: IO[bytes]) -> IO[str]:
    """Windows PowerShell saves as UTF-16, or in the system's code page. The start of the file decides."""
    head = stream.read(65_536)
    mark, encoding = encoding_of(head[:3] + head[3:].rstrip(_NOT_ASCII))
    stream.seek(len(mark))
    return io.TextIOWrapper(stream, encoding, "replace")
