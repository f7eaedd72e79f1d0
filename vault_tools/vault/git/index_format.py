"""The little of Git's index file format that is needed to cut off its extensions. See gitformat-index(5)."""

import hashlib
import struct

# After the signature DIRC: the version, and the number of entries.
_HEADER = struct.Struct(">4xII")
# An entry starts with its stat data and its blob id. Its flags follow, perhaps more flags, and its name.
_FLAGS_OFFSET = 60
_FLAGS_BYTES = 2
_HAS_MORE_FLAGS = 0x40
_ENTRY_ALIGNMENT = 8
_COMPRESSED_NAMES_VERSION = 4
_NUMBER_CONTINUES = 0x80


def without_extensions(index: bytes) -> bytes:
    """Return an index file with its entries alone, and a new checksum.

    The extensions are caches of folder names and old blobs, and libgit2 has no call that drops them.
    """
    version, count = _HEADER.unpack_from(index)
    end = _HEADER.size
    for _ in range(count):
        end = _end_of_entry(index, end, version)
    entries = index[:end]
    return entries + hashlib.sha1(entries, usedforsecurity=False).digest()


def _end_of_entry(index: bytes, start: int, version: int) -> int:
    name_start = start + _FLAGS_OFFSET + _FLAGS_BYTES
    if index[start + _FLAGS_OFFSET] & _HAS_MORE_FLAGS:
        name_start += _FLAGS_BYTES
    if version == _COMPRESSED_NAMES_VERSION:
        # A number says how much of the previous name to drop. The rest of the name and one NUL follow.
        while index[name_start] & _NUMBER_CONTINUES:
            name_start += 1
        return index.index(b"\0", name_start + 1) + 1
    # One to eight NULs end the name, and pad the entry.
    length = index.index(b"\0", name_start) - start
    return start + length + _ENTRY_ALIGNMENT - length % _ENTRY_ALIGNMENT
