"""Compares and filters Git trees as raw bytes, parsing only the entries that have changed."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from vault_tools.vault.revisions import NEW

_ENTRY = re.compile(rb"\d+ [^\0]+\0.{20}", re.DOTALL)
_FOLDER, _SUBMODULE = b"40000", b"160000"

Read = Callable[[str], bytes]


class Delta(NamedTuple):
    """One file's revisions in two trees. Either may be `new`, for no file."""

    path: str
    before: str
    after: str


def shared_ends(one: bytes, other: bytes) -> tuple[int, int]:
    """How many bytes the two have in common at their start, and how many more at their end."""
    start = _shared_start(one, other)
    return start, _shared_start(one[start:][::-1], other[start:][::-1])


def _shared_start(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while high - low > 256:
        middle = (low + high) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle)
    differing = int.from_bytes(one[low:high]) ^ int.from_bytes(other[low:high])
    return high - (differing.bit_length() + 7) // 8


class _Listing:
    """The entries of one folder, as it moves from one of its trees to the next."""

    def __init__(self) -> None:
        self.id, self._raw, self._entries = NEW, b"", list[bytes]()

    def load(self, tree: str, read: Read) -> tuple[slice, list[bytes], list[bytes]]:
        """Returns the stretch of entries that changed, what it held, and what it holds now."""
        raw, old = b"" if tree == NEW else read(tree), self._raw
        start, end = shared_ends(old, raw)
        offsets = [0, *accumulate(map(len, self._entries))]
        first, last = bisect_right(offsets, start) - 1, bisect_left(offsets, len(old) - end)
        middle = raw[offsets[first] : len(raw) - len(old) + offsets[last]]
        fresh = _ENTRY.findall(middle)
        if sum(map(len, fresh)) != len(middle):
            first, last, fresh = 0, len(self._entries), _ENTRY.findall(raw)
        gone, self._entries[first:last] = self._entries[first:last], fresh
        self.id, self._raw = tree, raw
        return slice(first, last), gone, fresh


class Differ:
    def __init__(self, read: Read) -> None:
        self._read, self._listings = read, defaultdict[str, _Listing](_Listing)
        self.seen: set[str] = set()

    def between(self, old: str, new: str, folder: str = "") -> Iterator[Delta]:
        if old == new:
            return
        self.seen.add(new)
        if (listing := self._listings[folder]).id != old:
            listing.load(old, self._read)
        _, gone, fresh = listing.load(new, self._read)
        if len(gone) > 1 < len(fresh):
            gone, fresh = list(set(gone).difference(fresh)), list(set(fresh).difference(gone))
        before, after = _by_name(gone), _by_name(fresh)
        for name in sorted(before.keys() | after.keys()):
            ids = before.get(name, NEW), after.get(name, NEW)
            if name.endswith("/"):
                yield from self.between(*ids, folder + name)
            elif ids[0] != ids[1]:
                yield Delta(folder + name, *ids)


class Filter:
    """By path, `edits` gives the revision that takes another's place, and `names` a new last part."""

    def __init__(
        self,
        read: Read,
        write: Callable[[str, bytes], str],
        edits: Mapping[str, Mapping[str, str]],
        names: Mapping[str, str],
    ) -> None:
        self._read, self._write, self._edits, self._names = read, write, edits, names
        self._folders = {path[: cut.end()] for path in (*edits, *names) for cut in re.finditer("/", path)}
        self._renaming = {path[: path.rfind("/") + 1] for path in names}
        self._listings = defaultdict[str, _Listing](_Listing)
        self._kept = defaultdict[str, list[bytes]](list)
        self._altered = defaultdict[str, list[bool]](list)
        self._done: dict[tuple[str, str], str] = {}

    def apply(self, tree: str, folder: str = "") -> str:
        """The filtered tree's id; `new` for a folder that is left empty."""
        if (folder, tree) not in self._done:
            stretch, _, fresh = self._listings[folder].load(tree, self._read)
            kept, altered = self._kept[folder], self._altered[folder]
            kept[stretch] = filtered = [self._entry(folder, entry) for entry in fresh]
            altered[stretch] = [old != new for old, new in zip(fresh, filtered, strict=True)]
            if any(altered):
                ordered = sorted(kept, key=_order) if folder in self._renaming else kept
                raw = b"".join(ordered)
                self._done[folder, tree] = self._write(folder, raw) if raw or not folder else NEW
            else:
                self._done[folder, tree] = tree
        return self._done[folder, tree]

    def _entry(self, folder: str, entry: bytes) -> bytes:
        mode, name, its_id = _parts(entry)
        path = folder + name
        if mode != _FOLDER:
            its_id = self._edits.get(path, {}).get(its_id, its_id)
        elif f"{path}/" in self._folders:
            its_id = self.apply(its_id, f"{path}/")
        spelled = self._names.get(path, name).encode(errors="surrogateescape")
        return b"" if its_id == NEW else b"%b %b\0%b" % (mode, spelled, bytes.fromhex(its_id))


def _parts(entry: bytes) -> tuple[bytes, str, str]:
    mode, _, name = entry[:-21].partition(b" ")
    return mode.lstrip(b"0"), name.decode(errors="surrogateescape"), entry[-20:].hex()


def _by_name(entries: list[bytes]) -> dict[str, str]:
    parts = map(_parts, entries)
    return {name + "/" * (mode == _FOLDER): its_id for mode, name, its_id in parts if mode != _SUBMODULE}


def _order(entry: bytes) -> bytes:
    mode, _, name = entry[:-21].partition(b" ")
    return name + b"/" * (mode == _FOLDER)
