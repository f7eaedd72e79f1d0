"""A Merkle tree over sorted leaves, with one proof for many of them, of presence or of absence."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

# These sort before and after every leaf.
_BEFORE_ALL = ""
_AFTER_ALL = "\uffff"

# Returns the hash at a level, counted from the leaves, and at a position in that level.
_HashAt = Callable[[int, int], str]


class Proof(NamedTuple):
    """Some leaves by position, and the other hashes that lead from them to the root. It is stored as JSON."""

    size: int
    leaves: list[tuple[int, str]]
    hashes: list[str]

    def holds(self, root: str) -> bool:
        """Return whether the leaves and hashes lead to `root`, with none of them repeated or left over."""
        unused = iter(self.hashes)
        known = {at: _leaf_hash(leaf) for at, leaf in self.leaves if 0 <= at < self.size}
        try:
            reached = _climb(self.size, known, lambda level, at: next(unused))
        except (StopIteration, KeyError):
            return False
        return reached == root and len(known) == len(self.leaves) and next(unused, None) is None

    def shows_present(self, items: Collection[str]) -> bool:
        """Return whether each item is one of the leaves."""
        return {leaf for _, leaf in self.leaves}.issuperset(items)

    def shows_absent(self, items: Collection[str]) -> bool:
        """Return whether each item falls between two adjacent leaves, or beyond the first or the last."""
        shown = [(-1, _BEFORE_ALL), *sorted(self.leaves), (self.size, _AFTER_ALL)]
        gap_starts = []
        gap_ends = []
        for (at, leaf), (next_at, next_leaf) in pairwise(shown):
            if next_at == at + 1:
                gap_starts.append(leaf)
                gap_ends.append(next_leaf)
        for item in items:
            gap = bisect_left(gap_starts, item) - 1
            if gap < 0 or item >= gap_ends[gap]:
                return False
        return True


class Tree:
    """The tree over a set of leaves. `root` commits to all of them, and to their number."""

    def __init__(self, leaves: Iterable[str]) -> None:
        self._leaves = sorted(set(leaves))
        level = [_leaf_hash(leaf) for leaf in self._leaves]
        self._levels = [level]
        while len(level) > 1:
            level = [_node_hash(level[at : at + 2]) for at in range(0, len(level), 2)]
            self._levels.append(level)
        self.root = _root_hash(len(self._leaves), "".join(level))

    def prove(self, items: Iterable[str]) -> Proof:
        """Return a proof of each item, or for one that is not a leaf, of its neighbours."""
        size = len(self._leaves)
        # With no item at all, one leaf still has to lead to the root.
        wanted = {0}
        for item in items:
            at = bisect_left(self._leaves, item)
            wanted.add(at)
            if at == size or self._leaves[at] != item:
                wanted.add(at - 1)
        positions = sorted(at for at in wanted if 0 <= at < size)
        hashes: list[str] = []

        def record_hash(level: int, at: int) -> str:
            hashes.append(self._levels[level][at])
            return hashes[-1]

        _climb(size, {at: self._levels[0][at] for at in positions}, record_hash)
        return Proof(size=size, leaves=[(at, self._leaves[at]) for at in positions], hashes=hashes)


def _climb(size: int, known: dict[int, str], other_hash: _HashAt) -> str:
    """Return the root, given some leaves' hashes by position. Each other hash needed is asked for in turn."""
    if not size:
        return _root_hash(0, "")
    level = 0
    width = size
    while width > 1:
        parents = {}
        for parent in sorted({at // 2 for at in known}):
            children = [at for at in (2 * parent, 2 * parent + 1) if at < width]
            parents[parent] = _node_hash([known.get(at) or other_hash(level, at) for at in children])
        known = parents
        level += 1
        width = (width + 1) // 2
    return _root_hash(size, known[0])


def _leaf_hash(leaf: str) -> str:
    return _hash(f"leaf {leaf}")


def _node_hash(children: list[str]) -> str:
    return _hash(f"node {' '.join(children)}")


def _root_hash(size: int, top: str) -> str:
    return _hash(f"root {size} {top}")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
