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
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.errors import VaultError
from vault_tools.search import array_file, segment
from vault_tools.search.deadline import NEVER, Deadline
from vault_tools.search.large_builds import Handover
from vault_tools.search.segment import Segment, Source
from vault_tools.text.progress import Progress
from vault_tools.vault import paths, scan
from vault_tools.vault.revisions import revision_of

if TYPE_CHECKING:
    from vault_tools.search.watcher import Watcher

SUFFIX = ".segment"
# A segment takes files up to this size in all, which bounds the memory that a build takes.
FULL_BYTES = 8 << 20
# Segments below this size all count as being of like size.
SMALL_BYTES = 16 << 10
# Segments of like size merge this many at a time, so that a file is indexed only a few times in its life.
MERGE_WIDTH = 4
# Unsettled files are read again by every search. With more than this, indexing them again is cheaper.
MOST_UNSETTLED = 64
# A stray file in the cache that is older than this belongs to no running build.
ABANDONED_SECONDS = 600
# Before a deadline, reading files gets this share of the time: indexing and embedding them take the rest.
READING_SHARE = 0.3
# So much is read however late it is, which keeps a small folder whole and a large one growing.
LEAST_READ_BYTES = 64 << 10
# Nor is more read than this, which takes about half a second to index. A larger file waits for a search.
MOST_READ_BYTES = 512 << 10
# Progress is shown for a build of at least so many files, once in every so many.
PROGRESS_FROM = 200
PROGRESS_EVERY = 100

_SECOND_NS = 1_000_000_000
# A file system's clock ticks every few milliseconds, or, if it keeps whole seconds, up to every two.
_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_100_000_000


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
    """The index of one folder of the vault, stored as segments in the folder `cache`."""

    def __init__(
        self, root: Path, folder: str, cache: Path, progress: Progress, watcher: "Watcher | None" = None
    ) -> None:
        self._root = root
        self._folder = folder
        self._cache = cache
        self._progress = progress
        self._watcher = watcher
        self._segments: dict[str, Segment] = {}
        # With a watcher: the last answer, and the change that it reflects.
        self._slices: list[Slice] = []
        self._seen_change: int | None = None
        self._was_cut_short = False

    def refresh(self, handover: Handover | None = None, deadline: Deadline = NEVER) -> list[Slice]:
        """Index what has changed, and return slices that together hold each file once.

        Files that there was no time for are left out.
        """
        if self._watcher is None:
            return self._update(handover, deadline)
        last_change = self._watcher.last_change(self._folder)
        if last_change != self._seen_change:
            self._slices = self._update(handover, deadline)
            self._seen_change = None if self._was_cut_short else last_change
        return self._slices

    def _update(self, handover: Handover | None, deadline: Deadline = NEVER) -> list[Slice]:
        """Scan the folder and index the difference. After a large build elsewhere, start over from disk."""
        self._was_cut_short = False
        segments = self._open_segments()
        unindexed = self._scan_stamps()
        slices = [self._claim_files(opened, unindexed) for opened in segments]
        if not unindexed and all(map(_is_mostly_live, slices)):
            return slices
        if handover and handover.build_if_large(len(unindexed)):
            return self._update(handover=None)

        # The last batch is held back, to share a segment with the files that are indexed again.
        built: list[Slice] = []
        last_batch: list[Source] = []
        withheld: set[str] = set()
        reading_deadline = deadline.part(READING_SHARE)
        for batch in _batches(self._read_files(list(unindexed), reading_deadline)):
            if last_batch:
                built.append(self._build(last_batch))
            last_batch = batch
            withheld.update(source.path for source in batch if source.document is None)

        # A merge that a deadline cut short would undo earlier work.
        merged_bytes = FULL_BYTES // 2 if deadline == NEVER else LEAST_READ_BYTES // MERGE_WIDTH
        new_bytes = sum(source.size for source in last_batch)
        replaced = _slices_to_replace(slices, withheld, new_bytes, merged_bytes)
        moved_paths = [path for piece in replaced for path in piece.paths]
        if handover and handover.build_if_large(len(moved_paths)):
            return self._update(handover=None)
        for batch in _batches(chain(last_batch, self._read_files(moved_paths, reading_deadline))):
            built.append(self._build(batch))
        for piece in replaced:
            self._discard(piece.segment.path.name)
        return [piece for piece in slices if piece.segment.path.name in self._segments] + built

    def _open_segments(self) -> list[Segment]:
        """Return the segments on disk and those that could not be saved, largest first."""
        try:
            names = os.listdir(self._cache)
        except OSError:
            names = []
        loaded = self._segments
        self._segments = {name: opened for name, opened in loaded.items() if not opened.stored}
        for name in names:
            if name in loaded:
                self._segments[name] = loaded[name]
            elif name.endswith(SUFFIX):
                self._load(name)
            elif name.partition(".")[0] + SUFFIX not in names:
                # An unfinished file, or the vectors of a segment that is gone.
                _remove_if_abandoned(self._cache / name)
        return sorted(self._segments.values(), key=lambda opened: (-len(opened.paths), opened.path.name))

    def _load(self, name: str) -> None:
        """Load a segment, or delete it if it is damaged or outdated."""
        arrays = array_file.load(self._cache / name)
        if arrays:
            self._segments[name] = Segment(self._cache / name, arrays, self._root)
        else:
            self._discard(name)

    def _scan_stamps(self) -> dict[str, int]:
        """Return the stamp of every Markdown file in the folder, by path."""
        stamps = {}
        for path, entry in scan.markdown(self._root, self._folder):
            try:
                status = entry.stat()
            except OSError:
                continue
            stamps[path] = _stamp(status)
        return stamps

    def _claim_files(self, opened: Segment, unindexed: dict[str, int]) -> Slice:
        """Return the files that the segment holds as they now are, and take them out of `unindexed`."""
        stamps = np.array([unindexed.get(path, 0) for path in opened.paths], np.int64)
        is_live = stamps == opened.arrays["file_stamp"]
        unsettled = np.flatnonzero(is_live & opened.arrays["file_unsettled"]).tolist()
        for row in unsettled:
            is_live[row] = len(unsettled) <= MOST_UNSETTLED and self._has_same_content(opened, row)
        piece = Slice(opened, is_live)
        for path in piece.paths:
            del unindexed[path]
        return piece

    def _has_same_content(self, opened: Segment, row: int) -> bool:
        if opened.is_withheld(row):
            return False
        try:
            return revision_of(paths.read(self._root, opened.paths[row])) == opened.file(row).revision
        except VaultError:
            return False

    def _read_files(self, wanted: list[str], deadline: Deadline) -> Iterator[Source]:
        read_bytes = 0
        for done, path in enumerate(wanted, 1):
            if read_bytes >= LEAST_READ_BYTES and deadline.has_passed:
                self._was_cut_short = True
                return
            if deadline != NEVER and read_bytes + self._size_of(path) > MOST_READ_BYTES:
                self._was_cut_short = True
                continue
            if len(wanted) >= PROGRESS_FROM and (done % PROGRESS_EVERY == 0 or done == len(wanted)):
                self._progress(f"Indexing {self._folder}", done, len(wanted))
            if source := _read_source(self._root, path):
                read_bytes += source.size
                yield source

    def _size_of(self, path: str) -> int:
        try:
            return os.path.getsize(os.path.join(self._root, path))
        except OSError:
            return 0

    def _build(self, sources: list[Source]) -> Slice:
        built = segment.build(self._cache / array_file.random_name(SUFFIX), sources, self._root)
        self._segments[built.path.name] = built
        # An erasure may have cleared the cache since these files were read.
        if built.stored and not all(map(self._has_same_stamp, sources)):
            array_file.remove(built.path)
            built.stored = False
        return Slice(built, np.ones(len(sources), bool))

    def _has_same_stamp(self, source: Source) -> bool:
        try:
            return _stamp(os.stat(os.path.join(self._root, source.path))) == source.stamp
        except OSError:
            return False

    def _discard(self, name: str) -> None:
        """Delete a segment and its vectors."""
        self._segments.pop(name, None)
        with suppress(OSError):
            for path in self._cache.glob(name.removesuffix(SUFFIX) + ".*"):
                array_file.remove(path)


def _read_source(root: Path, path: str) -> Source | None:
    """Read a file for indexing. Return None after an error that may pass with no change to the file."""
    from vault_tools.vault.format import documents

    try:
        status = os.stat(os.path.join(root, path))
        unsettled = _is_unsettled(status)
        document = documents.load(root, path)
    except OSError:
        return None
    except VaultError as error:
        if error.code == "io":
            return None
        document = None
    if document and document.restricted:
        document = None
    return Source(
        path=path,
        stamp=_stamp(status),
        size=status.st_size if document else 0,
        modified=status.st_mtime,
        unsettled=unsettled,
        document=document,
    )


def _stamp(status: os.stat_result) -> int:
    """Return a number that changes when the file does."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _is_unsettled(status: os.stat_result) -> bool:
    """Return whether the file system's clock may not have ticked since the file changed."""
    for changed_at in (status.st_mtime_ns, status.st_ctime_ns):
        tick = _FINE_TICK_NS if changed_at % _SECOND_NS else _COARSE_TICK_NS
        if abs(time.time_ns() - changed_at) < tick:
            return True
    return False


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """Yield as many sources at a time as one segment holds."""
    batch = []
    size = 0
    for source in sources:
        batch.append(source)
        size += source.size
        if size >= FULL_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _slices_to_replace(
    slices: list[Slice], withheld: set[str], new_bytes: int, merged_bytes: int
) -> list[Slice]:
    """Return the slices whose files are to be indexed again, along with `new_bytes` of changed files.

    Only slices of less than `merged_bytes` are merged.
    """
    replaced: list[Slice] = []
    mergeable: list[Slice] = []
    for piece in sorted(slices, key=lambda piece: piece.size):
        # A file that is now withheld must not leave its earlier words behind.
        if not _is_mostly_live(piece) or _holds_text_of(piece.segment, withheld):
            replaced.append(piece)
        elif piece.size < merged_bytes:
            mergeable.append(piece)
    size = new_bytes + sum(piece.size for piece in replaced)
    return replaced + _slices_to_merge(mergeable, size)


def _slices_to_merge(smallest_first: list[Slice], size: int) -> list[Slice]:
    """Return the slices that a new segment of `size` bytes takes in, growing as it does."""
    merged: list[Slice] = []
    while True:
        like_size = max(SMALL_BYTES, 2 * size)
        peers = [piece for piece in smallest_first[len(merged) :] if piece.size < like_size]
        if len(peers) + 1 < MERGE_WIDTH:
            return merged
        merged += peers
        size += sum(piece.size for piece in peers)


def _is_mostly_live(piece: Slice) -> bool:
    return 2 * int(piece.files.sum()) > len(piece.files)


def _holds_text_of(opened: Segment, file_paths: set[str]) -> bool:
    if not file_paths:
        return False
    has_text = (opened.arrays["file_size"] > 0).tolist()
    return not file_paths.isdisjoint(compress(opened.paths, has_text))


def _remove_if_abandoned(path: Path) -> None:
    with suppress(OSError):
        if time.time() - path.stat().st_mtime > ABANDONED_SECONDS:
            path.unlink()
