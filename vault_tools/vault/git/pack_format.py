"""Encodes the pieces of a Git pack and of its index, both version 2. See gitformat-pack(5)."""

import hashlib
import struct
import zlib
from bisect import bisect_right
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from vault_tools.vault.git.raw_trees import shared_ends

HEADER_BYTES = 12

_VERSION = 2
# Faster than zlib's default of 6, for a pack that Git packs again in time.
_COMPRESSION_LEVEL = 3
# A size is written seven bits to a byte, lowest first. The eighth says that more follow.
_SIZE_BITS = 7
_MORE_FOLLOW = 1 << _SIZE_BITS
# The first byte of an entry has room for its kind and only four bits of its size.
_FIRST_SIZE_BITS = 4

_INDEX_SIGNATURE = b"\xfftOc"
# An offset from here on stands in a table of 64-bit numbers. This bit marks its place there.
_LARGE_OFFSET = 1 << 31

# A delta's instruction to copy, with all four bytes of the offset and two of the length.
_COPY = 0b1011_1111
_LONGEST_COPY = 0xFFFF
_LONGEST_INSERT = 127


class Kind(IntEnum):
    """Git's numbers for the kinds of entry in a pack."""

    COMMIT = 1
    TREE = 2
    BLOB = 3
    TAG = 4
    DELTA = 7


class Location(NamedTuple):
    """Where an entry starts in its pack, and the CRC-32 of its bytes."""

    offset: int
    crc: int


def object_id(kind: Kind, data: bytes) -> str:
    """Return the id that Git gives an object."""
    prefix = f"{kind.name.lower()} {len(data)}\0".encode()
    return hashlib.sha1(prefix + data, usedforsecurity=False).hexdigest()


def header(entry_count: int) -> bytes:
    """Return the first bytes of a pack."""
    return b"PACK" + struct.pack(">II", _VERSION, entry_count)


def entry(kind: Kind, data: bytes, base_id: str = "") -> bytes:
    """Return one entry of a pack. A delta comes with the id of the object that it applies to."""
    high_bits, low_bits = divmod(len(data), 1 << _FIRST_SIZE_BITS)
    first_byte = kind << _FIRST_SIZE_BITS | low_bits
    if high_bits:
        kind_and_size = bytes([first_byte | _MORE_FOLLOW]) + _encode_size(high_bits)
    else:
        kind_and_size = bytes([first_byte])
    return kind_and_size + bytes.fromhex(base_id) + zlib.compress(data, _COMPRESSION_LEVEL)


def index(locations: Mapping[bytes, Location], pack_checksum: bytes) -> bytes:
    """Return the whole .idx file of a pack, given where the object of each raw id is."""
    ids = sorted(locations)
    # For each value of an id's first byte, how many ids start with that or less.
    fan_out = [bisect_right(ids, first_byte, key=lambda raw_id: raw_id[0]) for first_byte in range(256)]
    crcs = [locations[raw_id].crc for raw_id in ids]
    offsets = []
    large_offsets: list[int] = []
    for raw_id in ids:
        offset = locations[raw_id].offset
        if offset < _LARGE_OFFSET:
            offsets.append(offset)
        else:
            offsets.append(_LARGE_OFFSET | len(large_offsets))
            large_offsets.append(offset)
    content = b"".join(
        [
            _INDEX_SIGNATURE,
            struct.pack(">I", _VERSION),
            struct.pack(f">{len(fan_out)}I", *fan_out),
            *ids,
            struct.pack(f">{len(crcs)}I", *crcs),
            struct.pack(f">{len(offsets)}I", *offsets),
            struct.pack(f">{len(large_offsets)}Q", *large_offsets),
            pack_checksum,
        ]
    )
    return content + hashlib.sha1(content, usedforsecurity=False).digest()


def delta(old: bytes, new: bytes) -> bytes:
    """Return a delta that makes `new` from `old`: copy the start, insert the middle, copy the end."""
    same_at_start, same_at_end = shared_ends(old, new)
    return b"".join(
        [
            _encode_size(len(old)),
            _encode_size(len(new)),
            _copy(0, same_at_start),
            _insert(new[same_at_start : len(new) - same_at_end]),
            _copy(len(old) - same_at_end, len(old)),
        ]
    )


def _copy(start: int, end: int) -> bytes:
    return b"".join(
        struct.pack("<BIH", _COPY, offset, min(_LONGEST_COPY, end - offset))
        for offset in range(start, end, _LONGEST_COPY)
    )


def _insert(data: bytes) -> bytes:
    pieces = (data[offset : offset + _LONGEST_INSERT] for offset in range(0, len(data), _LONGEST_INSERT))
    return b"".join(bytes([len(piece)]) + piece for piece in pieces)


def _encode_size(size: int) -> bytes:
    encoded = bytearray()
    while size >= _MORE_FOLLOW:
        size, low_bits = divmod(size, 1 << _SIZE_BITS)
        encoded.append(low_bits | _MORE_FOLLOW)
    encoded.append(size)
    return bytes(encoded)
