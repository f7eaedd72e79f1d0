"""The little of Git's index file format that libgit2 gives no access to. See gitformat-index(5)."""

import hashlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

# After the signature DIRC: the version, and the number of entries.
_HEADER = struct.Struct(">4xII")
# An entry starts with its stat data and its blob id. Its flags follow, perhaps more flags, and its name.
_FLAGS_OFFSET = 60
_FLAGS_BYTES = 2
_HAS_MORE_FLAGS = 0x40
_SKIP_WORKTREE = 0x40
_ENTRY_ALIGNMENT = 8
_COMPRESSED_NAMES_VERSION = 4
_NUMBER_CONTINUES = 0x80


class _Entry(NamedTuple):
    """An entry of the index, and where in the file it ends."""

    name: bytes
    skips_worktree: bool
    end: int


def without_extensions(index: bytes) -> bytes:
    """Return an index file with its entries alone, and a new checksum.

    The extensions are caches of folder names and old blobs.
    """
    end = max((entry.end for entry in _read_entries(index)), default=_HEADER.size)
    entries = index[:end]
    return entries + hashlib.sha1(entries, usedforsecurity=False).digest()


def find_skip_worktree(index: bytes) -> set[str]:
    """Return the paths of the entries that have the mark `skip-worktree`."""
    return {entry.name.decode(errors="replace") for entry in _read_entries(index) if entry.skips_worktree}


def _read_entries(index: bytes) -> Iterator[_Entry]:
    version, count = _HEADER.unpack_from(index)
    start = _HEADER.size
    name = b""
    for _ in range(count):
        name_start = start + _FLAGS_OFFSET + _FLAGS_BYTES
        skips_worktree = False
        if index[start + _FLAGS_OFFSET] & _HAS_MORE_FLAGS:
            skips_worktree = bool(index[name_start] & _SKIP_WORKTREE)
            name_start += _FLAGS_BYTES
        if version == _COMPRESSED_NAMES_VERSION:
            name, start = _read_compressed_name(index, name_start, previous=name)
        else:
            name_end = index.index(b"\0", name_start)
            name = index[name_start:name_end]
            # One to eight NULs end the name, and pad the entry.
            start = name_end + _ENTRY_ALIGNMENT - (name_end - start) % _ENTRY_ALIGNMENT
        yield _Entry(name, skips_worktree, end=start)


def _read_compressed_name(index: bytes, position: int, previous: bytes) -> tuple[bytes, int]:
    """Return a name of version 4, and where it ends.

    A number says how much of the previous name to drop. The rest of the name and one NUL follow.
    """
    dropped = 0
    while index[position] & _NUMBER_CONTINUES:
        dropped = (dropped + index[position] - _NUMBER_CONTINUES + 1) * _NUMBER_CONTINUES
        position += 1
    dropped += index[position]
    rest_start = position + 1
    rest_end = index.index(b"\0", rest_start)
    return previous[: len(previous) - dropped] + index[rest_start:rest_end], rest_end + 1
