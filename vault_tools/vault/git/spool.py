"""Collects the objects of a large write on disk, and hands them to Git as one pack.

libgit2 can only pack objects that it has already stored and synced one by one, so the pack (version 2)
is written here. Until it is published, the objects are in a file that has no name.
"""

import hashlib
import struct
import tempfile
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from vault_tools.vault import disk
from vault_tools.vault.revisions import revision_of

_BLOB = 3
_HEADER_BYTES = 12
_FAR = 1 << 31


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._entries: dict[bytes, tuple[int, int]] = {}

    def add(self, data: bytes) -> str:
        """Returns the revision."""
        self.put(revision := revision_of(data), _BLOB, data)
        return revision

    def put(self, its_id: str, kind: int, data: bytes, base: bytes = b"") -> None:
        """Any object, by Git's number for its kind. A delta comes with the id of its `base`."""
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        if (name := bytes.fromhex(its_id)) not in self._entries:
            entry = _entry_header(kind, len(data)) + base + zlib.compress(data, 3)
            self._entries[name] = _HEADER_BYTES + self._file.tell(), zlib.crc32(entry)
            self._file.write(entry)

    def publish(self, git_folder: Path) -> None:
        """The caller holds the write lock. Git sees a pack once its index is there, so that comes last."""
        if (file := self._file) is None:
            return
        names, checksum = sorted(self._entries), hashlib.sha1(usedforsecurity=False)
        pack = git_folder / "objects" / "pack" / f"pack-{revision_of(repr(self._entries).encode())}.pack"

        def summed(pieces: Iterable[bytes]) -> Iterator[bytes]:
            for piece in pieces:
                checksum.update(piece)
                yield piece
            yield checksum.digest()

        file.seek(0)
        header = b"PACK" + struct.pack(">II", 2, len(names))
        disk.replace(pack, summed(chain([header], iter(lambda: file.read(1 << 20), b""))))
        index = self._index(names) + checksum.digest()
        disk.replace(pack.with_suffix(".idx"), index + hashlib.sha1(index, usedforsecurity=False).digest())
        self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._entries = None, {}

    def _index(self, names: list[bytes]) -> bytes:
        offsets, sums = zip(*(self._entries[name] for name in names), strict=True)
        far = {offset: place for place, offset in enumerate(o for o in offsets if o >= _FAR)}
        fan_out = [bisect_right(names, first, key=lambda name: name[0]) for first in range(256)]
        near = [_FAR | far[offset] if offset in far else offset for offset in offsets]
        tables = struct.pack(f">{2 * len(names)}I{len(far)}Q", *sums, *near, *far)
        return b"\xfftOc" + struct.pack(">257I", 2, *fan_out) + b"".join(names) + tables


def _entry_header(kind: int, size: int) -> bytes:
    header, size = bytearray([kind << 4 | size & 0x0F]), size >> 4
    while size:
        header[-1] |= 0x80
        header.append(size & 0x7F)
        size >>= 7
    return bytes(header)
