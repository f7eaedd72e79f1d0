"""Collects the objects of a large write on disk, and hands them to Git as one pack.

libgit2 can only pack objects that it has already stored and synced one by one, so the pack is written here.
Until it is published, the objects are in a file that has no name.
"""

import hashlib
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from vault_tools.vault import disk
from vault_tools.vault.git import pack_format
from vault_tools.vault.git.pack_format import Kind, Location
from vault_tools.vault.revisions import revision_of

_CHUNK_BYTES = 1024 * 1024


class Spool:
    """A pack that is being collected. Its file is made in `folder`, with the first object."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._locations: dict[bytes, Location] = {}

    def add(self, data: bytes) -> str:
        """Add a file's bytes, and return their revision."""
        revision = revision_of(data)
        self.put(revision, Kind.BLOB, data)
        return revision

    def put(self, object_id: str, kind: Kind, data: bytes, base_id: str = "") -> None:
        """Add any object, unless it is there already. A delta comes with the id of its base."""
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        raw_id = bytes.fromhex(object_id)
        if raw_id in self._locations:
            return
        entry = pack_format.entry(kind, data, base_id)
        offset = pack_format.HEADER_BYTES + self._file.tell()
        self._locations[raw_id] = Location(offset=offset, crc=zlib.crc32(entry))
        self._file.write(entry)

    def publish(self, git_folder: Path) -> None:
        """Write the pack into a repository, and empty the spool. The caller holds the write lock."""
        if self._file is None:
            return
        # The same objects get the same name, so a repeated write replaces its own pack.
        name = revision_of(repr(self._locations).encode())
        pack = git_folder / "objects" / "pack" / f"pack-{name}.pack"
        checksum = hashlib.sha1(usedforsecurity=False)

        def with_checksum(chunks: Iterator[bytes]) -> Iterator[bytes]:
            for chunk in chunks:
                checksum.update(chunk)
                yield chunk
            yield checksum.digest()

        disk.replace(pack, with_checksum(self._read_pack(self._file)))
        # Git sees a pack once its index is there, so that comes last.
        disk.replace(pack.with_suffix(".idx"), pack_format.index(self._locations, checksum.digest()))
        self.close()

    def close(self) -> None:
        """Drop whatever was not published."""
        if self._file:
            self._file.close()
        self._file = None
        self._locations = {}

    def _read_pack(self, file: IO[bytes]) -> Iterator[bytes]:
        """Yield the pack's header and then its entries, in chunks."""
        yield pack_format.header(len(self._locations))
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
