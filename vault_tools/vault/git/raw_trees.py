"""Compares and filters Git trees as raw bytes, parsing only the entries that have changed.

A tree is a sorted run of entries, each a mode, a space, a name, a NUL and an id. From one commit to the next
a folder of thousands changes in one or two, and parsing it whole each time would take minutes.
A folder's path ends in a slash here, and that of the top is empty.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from vault_tools.vault.revisions import NEW

_ID_BYTES = 20
_ENTRY = re.compile(rb"\d+ [^\0]+\0.{20}", re.DOTALL)
_FOLDER_MODE = b"40000"
_SUBMODULE_MODE = b"160000"
# Bisection narrows a difference down to this many bytes, which are then compared as two numbers.
_COMPARED_AT_ONCE_BYTES = 256

ReadTree = Callable[[str], bytes]
WriteTree = Callable[[str, bytes], str]


class Delta(NamedTuple):
    """One file's revisions in two trees. Either may be `new`, for no file."""

    path: str
    before: str
    after: str


class _Splice(NamedTuple):
    """How a list of entries changed: at `where`, the `added` took the place of the `removed`."""

    where: slice
    removed: list[bytes]
    added: list[bytes]


class _Listing:
    """The entries of one folder, as it moves from one of its trees to the next."""

    def __init__(self) -> None:
        self.id = NEW
        self._raw = b""
        self._entries: list[bytes] = []

    def load(self, tree: str, read: ReadTree) -> _Splice:
        """Move to another tree, and return how the entries changed."""
        raw = b"" if tree == NEW else read(tree)
        where, added = self._parse_changed_entries(raw)
        removed = self._entries[where]
        self._entries[where] = added
        self.id = tree
        self._raw = raw
        return _Splice(where=where, removed=removed, added=added)

    def _parse_changed_entries(self, raw: bytes) -> tuple[slice, list[bytes]]:
        """Return which of the present entries `raw` lacks at their place, and what it has instead."""
        same_at_start, same_at_end = shared_ends(self._raw, raw)
        offsets = [0, *accumulate(map(len, self._entries))]
        first = bisect_right(offsets, same_at_start) - 1
        last = bisect_left(offsets, len(self._raw) - same_at_end)
        kept_at_end = len(self._raw) - offsets[last]
        middle = raw[offsets[first] : len(raw) - kept_at_end]
        added = _ENTRY.findall(middle)
        if sum(map(len, added)) == len(middle):
            return slice(first, last), added
        # The shared end began inside an entry of the new tree, so the middle is not whole entries.
        return slice(0, len(self._entries)), _ENTRY.findall(raw)


class Differ:
    """Compares trees. It is quickest on the commits of a history in order. `seen` has each new tree's id."""

    def __init__(self, read: ReadTree) -> None:
        self._read = read
        self._listings: defaultdict[str, _Listing] = defaultdict(_Listing)
        self.seen: set[str] = set()

    def between(self, old: str, new: str, folder: str = "") -> Iterator[Delta]:
        """Yield the files that differ between two trees of `folder`, in the order of their paths."""
        if old == new:
            return
        self.seen.add(new)
        listing = self._listings[folder]
        if listing.id != old:
            listing.load(old, self._read)
        _, removed, added = listing.load(new, self._read)
        if len(removed) > 1 and len(added) > 1:
            # Between two changes may lie thousands of entries that are the same, and need no parsing.
            same = set(removed).intersection(added)
            removed = [entry for entry in removed if entry not in same]
            added = [entry for entry in added if entry not in same]
        old_ids = _ids_by_name(removed)
        new_ids = _ids_by_name(added)
        for name in sorted(old_ids.keys() | new_ids.keys()):
            before = old_ids.get(name, NEW)
            after = new_ids.get(name, NEW)
            if name.endswith("/"):
                yield from self.between(before, after, folder + name)
            elif before != after:
                yield Delta(path=folder + name, before=before, after=after)


class _FilteredListing:
    """A folder's listing, and for each of its entries the filtered form and whether that differs."""

    def __init__(self) -> None:
        self.original = _Listing()
        self.entries: list[bytes] = []
        self.is_altered: list[bool] = []


class Filter:
    """Writes trees in which some files are replaced, removed or renamed.

    By path, `edits` gives the revision that takes another's place, and `names` a new last part.
    `write(folder, raw)` stores a tree and returns its id.
    """

    def __init__(
        self,
        read: ReadTree,
        write: WriteTree,
        edits: Mapping[str, Mapping[str, str]],
        names: Mapping[str, str],
    ) -> None:
        self._read = read
        self._write = write
        self._edits = edits
        self._names = names
        self._affected_folders = {
            path[: slash.end()] for path in (*edits, *names) for slash in re.finditer("/", path)
        }
        self._folders_with_renames = {path[: path.rfind("/") + 1] for path in names}
        self._listings: defaultdict[str, _FilteredListing] = defaultdict(_FilteredListing)
        self._results: dict[tuple[str, str], str] = {}

    def apply(self, tree: str, folder: str = "") -> str:
        """Return the filtered tree's id, or `new` for a folder that is left empty."""
        if (folder, tree) not in self._results:
            self._results[folder, tree] = self._filter_tree(tree, folder)
        return self._results[folder, tree]

    def _filter_tree(self, tree: str, folder: str) -> str:
        listing = self._listings[folder]
        where, _, added = listing.original.load(tree, self._read)
        filtered = [self._filter_entry(folder, entry) for entry in added]
        listing.entries[where] = filtered
        listing.is_altered[where] = [old != new for old, new in zip(added, filtered, strict=True)]
        if not any(listing.is_altered):
            return tree
        entries = listing.entries
        if folder in self._folders_with_renames:
            entries = sorted(entries, key=_sort_key)
        raw = b"".join(entries)
        # A commit needs a tree, so only the top folder may be empty.
        if folder and not raw:
            return NEW
        return self._write(folder, raw)

    def _filter_entry(self, folder: str, entry: bytes) -> bytes:
        """Return the entry as it is to be, which is empty if it goes."""
        mode, name, object_id = _parse_entry(entry)
        path = folder + name
        if mode != _FOLDER_MODE:
            object_id = self._edits.get(path, {}).get(object_id, object_id)
        elif f"{path}/" in self._affected_folders:
            object_id = self.apply(object_id, f"{path}/")
        if object_id == NEW:
            return b""
        new_name = self._names.get(path, name).encode(errors="surrogateescape")
        return b"%b %b\0%b" % (mode, new_name, bytes.fromhex(object_id))


def shared_ends(one: bytes, other: bytes) -> tuple[int, int]:
    """Return how many bytes the two have in common at their start, and how many more at their end."""
    at_start = _shared_start(one, other)
    at_end = _shared_start(one[at_start:][::-1], other[at_start:][::-1])
    return at_start, at_end


def _shared_start(one: bytes, other: bytes) -> int:
    """Return the length of the common prefix, without a loop over single bytes."""
    low = 0
    high = min(len(one), len(other))
    while high - low > _COMPARED_AT_ONCE_BYTES:
        middle = (low + high) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle
    # The highest bit that is set lies in the first byte that differs.
    differing_bits = int.from_bytes(one[low:high]) ^ int.from_bytes(other[low:high])
    bytes_from_first_difference = (differing_bits.bit_length() + 7) // 8
    return high - bytes_from_first_difference


def _parse_entry(entry: bytes) -> tuple[bytes, str, str]:
    """Return an entry's mode, name and id. Old versions of Git wrote a folder's mode with a leading zero."""
    mode, _, name = entry[: -_ID_BYTES - 1].partition(b" ")
    return mode.lstrip(b"0"), name.decode(errors="surrogateescape"), entry[-_ID_BYTES:].hex()


def _ids_by_name(entries: list[bytes]) -> dict[str, str]:
    """Return the id of each file and folder, leaving out submodules. A folder's name ends in a slash."""
    ids = {}
    for mode, name, object_id in map(_parse_entry, entries):
        if mode == _FOLDER_MODE:
            ids[f"{name}/"] = object_id
        elif mode != _SUBMODULE_MODE:
            ids[name] = object_id
    return ids


def _sort_key(entry: bytes) -> bytes:
    """Return what Git sorts an entry by: its name, and for a folder a slash."""
    mode, _, name = entry[: -_ID_BYTES - 1].partition(b" ")
    return name + b"/" if mode == _FOLDER_MODE else name
