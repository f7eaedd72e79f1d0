"""Streams the records of a JSON list or of JSON Lines, one in memory at a time.

`ijson` cannot do this job: it stops at a control character in a string, and its fast backend also at half a
surrogate pair, which a chat that was cut inside an emoji has. Every later chat would be lost.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from vault_tools.errors import VaultError
from vault_tools.exchange.items import damage_error
from vault_tools.exchange.sources import READ_ERRORS, Source, to_text
from vault_tools.text.decoding import decode_stream, decode_unicode
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits

# Bounds the memory that one record can take.
RECORD_CHARS = 32_000_000

_CHUNK_CHARS = 1 << 20
_SEPARATOR = re.compile(r"[\s,]+")
# Not strict, so that a string may hold control characters.
_DECODER = json.JSONDecoder(strict=False)


def read_list(stream: IO[bytes], key: str) -> Iterator[object]:
    """Return an iterator over the list that is the whole file, or the value of `key` in it.

    A file that holds any other object gives that one record.
    """
    text = decode_stream(stream)
    start = text.read(_CHUNK_CHARS)
    list_opening = re.match(rf'(?s)\s*(?:\{{.*?"{key}"\s*:\s*)?\[', start)
    if list_opening:
        return _parse_records(start[list_opening.end() :], text)
    if start.lstrip().startswith("{"):
        return islice(_parse_records(start, text), 1)
    raise damage_error(f"It is not a JSON list of {key}.", phrase("Check the file, or leave out {--format}."))


def read_lines(stream: IO[bytes]) -> Iterator[object]:
    """Yield a value for each line: None if it is damaged or too long, and an empty object if it is blank."""
    text = decode_stream(stream)
    while line := text.readline(RECORD_CHARS):
        record = _parse_line(line)
        # Passes over the rest of a line that is too long.
        while line and not line.endswith("\n"):
            line = text.readline(_CHUNK_CHARS)
        yield record


def read_metadata(source: Source) -> object:
    """Return a small file that describes others, or None if it is unusable: they are read without it."""
    try:
        return _DECODER.decode(to_text(source.read(limits.FILE_BYTES)))
    except (VaultError, ValueError, RecursionError, *READ_ERRORS):
        return None


def _parse_records(buffer: str, rest: IO[str]) -> Iterator[object]:
    """Yield the values up to the closing bracket, from `buffer` and then from `rest`."""
    position = 0
    number = 1
    while True:
        separator = _SEPARATOR.match(buffer, position)
        if separator:
            position = separator.end()
        if buffer.startswith("]", position):
            return
        try:
            record, position = _DECODER.raw_decode(buffer, position)
        except (ValueError, RecursionError):
            buffer = _extend_record(buffer[position:], rest, number)
            position = 0
        else:
            number += 1
            yield record


def _extend_record(unfinished: str, rest: IO[str], number: int) -> str:
    """Return the start of a record with more text after it, or refuse a record that never ends."""
    room = RECORD_CHARS - len(unfinished)
    if room > 0:
        # Doubling keeps the repeated parsing of a long record linear.
        wanted = max(_CHUNK_CHARS, len(unfinished))
        more = rest.read(min(wanted, room))
        if more:
            return unfinished + more
        fault = "cut off"
    else:
        fault = f"over {RECORD_CHARS:,} characters long"
    problem = f"Record {number} is damaged or {fault}, so reading stopped there."
    raise damage_error(problem, "Get the file again, and import that.")


def _parse_line(line: str) -> object:
    if not line.strip():
        return {}
    if not line.startswith("{"):
        # Where files were joined end to end, a line may start as a file does: with a byte order mark.
        line = decode_unicode(line.encode())
    try:
        return _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
