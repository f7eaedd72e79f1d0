"""A Merkle tree over sorted leaves, with one proof for many of them, of presence or of absence."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from itertools import pairwise
from typing import NamedTuple


class Proof(NamedTuple):
    """Some leaves by position, and the other hashes that lead from them to the root."""

    size: int
    leaves: list[tuple[int, str]]
    hashes: list[str]

    def holds(self, root: str) -> bool:
        supply = iter(self.hashes)
        try:
            known = {at: _leaf(leaf) for at, leaf in self.leaves if 0 <= at < self.size}
            top = _climb(self.size, known, lambda level, at: next(supply)) if self.size else _seal(0, "")
        except (StopIteration, KeyError):
            return False
        return top == root and len(known) == len(self.leaves) and next(supply, None) is None

    def shows_present(self, items: Collection[str]) -> bool:
        return {leaf for _, leaf in self.leaves}.issuperset(items)

    def shows_absent(self, items: Collection[str]) -> bool:
        """Each item falls between two leaves that are next to one another, or beyond the first or last."""
        shown = [(-1, ""), *sorted(self.leaves), (self.size, "\uffff")]
        gaps = [(low, high) for (at, low), (beside, high) in pairwise(shown) if beside == at + 1]
        lows = [low for low, _ in gaps]
        return all((n := bisect_left(lows, item)) > 0 and item < gaps[n - 1][1] for item in items)


class Tree:
    def __init__(self, leaves: Iterable[str]) -> None:
        self._leaves = sorted(set(leaves))
        self._levels = [list(map(_leaf, self._leaves))]
        while len(level := self._levels[-1]) > 1:
            self._levels.append([_node(*level[at : at + 2]) for at in range(0, len(level), 2)])
        self.root = _seal(len(self._leaves), "".join(level))

    def prove(self, items: Iterable[str]) -> Proof:
        """For an item that is not a leaf, the proof is of its neighbours."""
        size, positions, hashes = len(self._leaves), {0} if self._leaves else set(), list[str]()
        for item in items:
            at = bisect_left(self._leaves, item)
            positions |= {at} if self._leaves[at : at + 1] == [item] else {at - 1, at} - {-1, size}

        def sibling(level: int, at: int) -> str:
            hashes.append(self._levels[level][at])
            return hashes[-1]

        if size:
            _climb(size, {at: self._levels[0][at] for at in positions}, sibling)
        return Proof(size, [(at, self._leaves[at]) for at in sorted(positions)], hashes)


def _climb(size: int, known: dict[int, str], sibling: Callable[[int, int], str]) -> str:
    level, width = 0, size
    while width > 1:
        known = {
            parent: _node(
                *[known.get(at) or sibling(level, at) for at in (2 * parent, 2 * parent + 1) if at < width]
            )
            for parent in sorted({at // 2 for at in known})
        }
        level, width = level + 1, (width + 1) // 2
    return _seal(size, known[0])


def _leaf(leaf: str) -> str:
    return _hash(f"leaf {leaf}")


def _node(*children: str) -> str:
    return _hash(f"node {' '.join(children)}")


def _seal(size: int, top: str) -> str:
    return _hash(f"root {size} {top}")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
