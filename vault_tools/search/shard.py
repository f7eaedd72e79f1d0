"""Keeps the index of one folder in step with its files.

A row of a segment counts only while its file's stamp is unchanged, and segments are published by rename.
So there is no lock and no manifest: processes that race can repeat each other's work, and nothing worse.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Progress
from vault_tools.search import array_file, segment
from vault_tools.search.segment import Segment, Source
from vault_tools.vault import paths, scan
from vault_tools.vault.revisions import revision_of

SUFFIX = ".segment"
FULL_BYTES = 8 << 20
SMALL_BYTES = 16 << 10
MERGE_WIDTH = 4
MOST_UNSETTLED = 64
ABANDONED_SECONDS = 600


class Slice(NamedTuple):
    """A segment, and which of its files count."""

    segment: Segment
    files: NDArray[np.bool_]

    @property
    def paths(self) -> Iterator[str]:
        return compress(self.segment.paths, self.files.tolist())

    @property
    def size(self) -> int:
        return int(self.segment.arrays["file_size"][self.files].sum())


class Shard:
    def __init__(self, root: Path, folder: str, cache: Path, progress: Progress) -> None:
        self._root, self._folder, self._cache, self._progress = root, folder, cache, progress
        self._segments: dict[str, Segment] = {}

    def refresh(self) -> list[Slice]:
        """Index what has changed, and return slices that together hold each file once."""
        segments = self._open()
        waiting = self._stamps()
        slices = [self._claim(found, waiting) for found in segments]
        if not waiting and all(map(_is_mostly_live, slices)):
            return slices
        built: list[Slice] = []
        withheld: set[str] = set()
        pending: list[Source] = []
        for batch in _batches(self._read(list(waiting))):
            withheld.update(source.path for source in batch if source.document is None)
            built += [self._build(pending)] if pending else []
            pending = batch
        spent = _spent(slices, withheld, sum(source.size for source in pending))
        again = self._read([path for piece in spent for path in piece.paths])
        built += map(self._build, _batches(chain(pending, again)))
        for piece in spent:
            self._discard(piece.segment.path.name)
        return [piece for piece in slices if piece.segment.path.name in self._segments] + built

    def _open(self) -> list[Segment]:
        try:
            names = os.listdir(self._cache)
        except OSError:
            names = []
        known, self._segments = self._segments, {n: s for n, s in self._segments.items() if not s.stored}
        for name in names:
            path = self._cache / name
            if name in known:
                self._segments[name] = known[name]
            elif not name.endswith(SUFFIX):
                if name.partition(".")[0] + SUFFIX not in names:
                    _remove_if_abandoned(path)
            elif arrays := array_file.load(path):
                self._segments[name] = Segment(path, arrays)
            else:
                self._discard(name)
        return sorted(self._segments.values(), key=lambda found: (-len(found.paths), found.path.name))

    def _stamps(self) -> dict[str, int]:
        stamps = {}
        for path, entry in scan.markdown(self._root, self._folder):
            try:
                status = entry.stat()
            except OSError:
                continue
            stamps[path] = _stamp(status)
        return stamps

    def _claim(self, found: Segment, waiting: dict[str, int]) -> Slice:
        """Take the files that `found` holds as they now are out of `waiting`."""
        stamps = np.array([waiting.get(path, 0) for path in found.paths], np.int64)
        live = stamps == found.arrays["file_stamp"]
        unsettled = np.flatnonzero(live & found.arrays["file_unsettled"]).tolist()
        for file in unsettled:
            live[file] = len(unsettled) <= MOST_UNSETTLED and self._is_unchanged(found, file)
        piece = Slice(found, live)
        for path in piece.paths:
            del waiting[path]
        return piece

    def _is_unchanged(self, found: Segment, file: int) -> bool:
        if found.standings[found.arrays["file_standing"][file]] == segment.WITHHELD:
            return False
        try:
            return revision_of(paths.read(self._root, found.paths[file])) == found.card(file).revision
        except VaultError:
            return False

    def _read(self, wanted: list[str]) -> Iterator[Source]:
        from vault_tools.vault.format import documents

        for done, path in enumerate(wanted, 1):
            if len(wanted) >= 200 and (done % 100 == 0 or done == len(wanted)):
                self._progress(f"Indexing {self._folder}", done, len(wanted))
            try:
                status = os.stat(os.path.join(self._root, path))
                unsettled = _is_unsettled(status)
                document = documents.load(self._root, path)
            except OSError:
                continue
            except VaultError as error:
                if error.code == "io":  # this may pass with no change to the file
                    continue
                document = None
            shown = None if document is None or document.restricted else document
            yield Source(
                path, _stamp(status), status.st_size if shown else 0, status.st_mtime, unsettled, shown
            )

    def _build(self, sources: list[Source]) -> Slice:
        built = segment.build(self._cache / (os.urandom(8).hex() + SUFFIX), sources)
        self._segments[built.path.name] = built
        # An erasure may have cleared the cache since these files were read.
        if built.stored and not all(map(self._is_as_read, sources)):
            array_file.remove(built.path)
            built.stored = False
        return Slice(built, np.ones(len(sources), bool))

    def _is_as_read(self, source: Source) -> bool:
        try:
            return _stamp(os.stat(os.path.join(self._root, source.path))) == source.stamp
        except OSError:
            return False

    def _discard(self, name: str) -> None:
        self._segments.pop(name, None)
        with suppress(OSError):
            for path in self._cache.glob(name.removesuffix(SUFFIX) + ".*"):
                array_file.remove(path)


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _is_unsettled(status: os.stat_result) -> bool:
    """Whether the file system's clock may not have ticked since the file changed."""
    return any(
        abs(time.time_ns() - moment) < (30_000_000 if moment % 1_000_000_000 else 2_100_000_000)
        for moment in (status.st_mtime_ns, status.st_ctime_ns)
    )


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """As many at a time as one segment holds, which bounds the memory that a build takes."""
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        size += source.size
        if size >= FULL_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_mostly_live(piece: Slice) -> bool:
    return 2 * int(piece.files.sum()) > len(piece.files)


def _has_text_of(piece: Slice, withheld: set[str]) -> bool:
    had_text = (piece.segment.arrays["file_size"] > 0).tolist()
    return bool(withheld) and not withheld.isdisjoint(compress(piece.segment.paths, had_text))


def _spent(slices: list[Slice], withheld: set[str], size: int) -> list[Slice]:
    """The segments to index again along with `size` new bytes.

    A file that is now withheld must not leave its earlier words behind. Segments of like size merge
    four at a time, so that any file is indexed again only a few times in its life.
    """
    spent: list[Slice] = []
    small: list[Slice] = []
    for piece in sorted(slices, key=lambda piece: piece.size):
        if not _is_mostly_live(piece) or _has_text_of(piece, withheld):
            spent.append(piece)
            size += piece.size
        elif piece.size < FULL_BYTES // 2:
            small.append(piece)
    while (
        len(peers := [piece for piece in small if piece.size < max(SMALL_BYTES, 2 * size)]) >= MERGE_WIDTH - 1
    ):
        spent, small = spent + peers, small[len(peers) :]
        size += sum(piece.size for piece in peers)
    return spent


def _remove_if_abandoned(path: Path) -> None:
    with suppress(OSError):
        if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
            path.unlink()
