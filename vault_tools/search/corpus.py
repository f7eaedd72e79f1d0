"""The entries that one search may see, numbered as if nothing else were in the vault."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.search.postings import Postings
from vault_tools.search.segment import Segment
from vault_tools.search.shard import Slice
from vault_tools.vault import layout


class Part(NamedTuple):
    """The rows of one segment that are in the corpus. `numbers` is each passage's number there, or -1."""

    segment: Segment
    entries: NDArray[np.intp]
    passages: NDArray[np.intp]
    numbers: NDArray[np.int32]


class Place(NamedTuple):
    """Where a passage of the corpus is stored."""

    segment: Segment
    file: int
    passage: int

    @property
    def path(self) -> str:
        return self.segment.paths[self.file]


class Corpus:
    """An entry's passages are consecutive, starting at its `first_passage`."""

    def __init__(self, slices: Sequence[Slice], kinds: Collection[str]) -> None:
        wanted_kinds = np.array([kind in kinds for kind in layout.KINDS])
        self.parts: list[Part] = []
        self.entry_count = self.passage_count = 0
        owners = [np.zeros(0, np.intp)]
        for segment, files in slices:
            arrays = segment.arrays
            wanted = files[arrays["entry_file"]] & wanted_kinds[arrays["entry_kind"]]
            passages = np.flatnonzero(wanted[arrays["passage_entry"]])
            if len(passages):
                numbers = np.full(len(arrays["passage_entry"]), -1, np.int32)
                numbers[passages] = np.arange(len(passages)) + self.passage_count
                owners.append(wanted.cumsum()[arrays["passage_entry"][passages]] - 1 + self.entry_count)
                self.parts.append(Part(segment, np.flatnonzero(wanted), passages, numbers))
                self.entry_count += int(wanted.sum())
                self.passage_count += len(passages)
        self.entry_of = np.concatenate(owners)
        self.first_passage = np.flatnonzero(np.diff(self.entry_of, prepend=-1))
        self._postings: dict[str, Postings] = {}
        self._holders: dict[str, NDArray[np.intp]] = {}

    def postings(self, term: str) -> Postings:
        if term not in self._postings:
            found = [part.segment.postings.find(term) for part in self.parts]
            passages = np.concatenate(
                [p.numbers[rows] for p, (rows, _) in zip(self.parts, found, strict=True)]
            )
            counts = np.concatenate([counts for _, counts in found])
            self._postings[term] = passages[passages >= 0], counts[passages >= 0]
        return self._postings[term]

    def holders(self, term: str) -> NDArray[np.intp]:
        """The entries that hold `term`."""
        if term not in self._holders:
            entries = self.entry_of[self.postings(term)[0]]
            self._holders[term] = entries[np.diff(entries, prepend=-1) > 0]
        return self._holders[term]

    def of_passages(self, column: str) -> NDArray[Any]:
        return np.concatenate(
            [part.segment.arrays[f"passage_{column}"][part.passages] for part in self.parts]
        )

    def of_entries(self, column: str) -> NDArray[Any]:
        return np.concatenate([part.segment.arrays[f"entry_{column}"][part.entries] for part in self.parts])

    def of_files(self, column: str) -> NDArray[Any]:
        """The value that each entry's file has."""
        columns = ((part.segment.arrays, part.entries) for part in self.parts)
        return np.concatenate(
            [arrays[f"file_{column}"][arrays["entry_file"][rows]] for arrays, rows in columns]
        )

    def best(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each entry, the highest of its passages' values."""
        return (
            values
            if self.entry_count == self.passage_count
            else np.maximum.reduceat(values, self.first_passage)
        )

    def passages_in(self, entry: int) -> slice:
        following = self.first_passage[entry + 1] if entry + 1 < self.entry_count else self.passage_count
        return slice(int(self.first_passage[entry]), int(following))

    def place(self, passage: int) -> Place:
        for segment, _, passages, _ in self.parts:
            if passage < len(passages):
                row = int(passages[passage])
                return Place(
                    segment, int(segment.arrays["entry_file"][segment.arrays["passage_entry"][row]]), row
                )
            passage -= len(passages)
        raise IndexError(passage)

    @cached_property
    def written(self) -> NDArray[np.float64]:
        """When each entry was written, or failing that, last saved."""
        dates = self.of_files("date")
        return np.where(np.isnan(dates), self.of_files("modified"), dates)
