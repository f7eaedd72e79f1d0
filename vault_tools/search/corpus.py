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

_NOT_IN_CORPUS = -1
# Another form of a word counts for less than the word as it was typed, since a shared stem may be chance.
_FORM_SHARE = 0.5


class Part(NamedTuple):
    """The rows of one segment that are in the corpus."""

    segment: Segment
    entries: NDArray[np.intp]
    passages: NDArray[np.intp]
    # For every passage of the segment, its number in the corpus, or `_NOT_IN_CORPUS`.
    numbers: NDArray[np.int32]


class Place(NamedTuple):
    """Where a passage of the corpus is stored: its segment, and the rows of its file and of itself."""

    segment: Segment
    file: int
    passage: int

    @property
    def path(self) -> str:
        return self.segment.paths[self.file]


class Corpus:
    """The entries of the given kinds in the given slices. An entry's passages have consecutive numbers."""

    def __init__(self, slices: Sequence[Slice], kinds: Collection[str]) -> None:
        self.parts: list[Part] = []
        self.entry_count = 0
        self.passage_count = 0
        is_wanted_kind = np.array([kind in kinds for kind in layout.KINDS])
        entry_numbers = [self._add(piece, is_wanted_kind) for piece in slices]
        # For each passage, the number of its entry.
        self.entry_of = np.concatenate([np.zeros(0, np.intp), *entry_numbers])
        # For each entry, the number of its first passage.
        self.first_passage = np.flatnonzero(_differs_from_previous(self.entry_of))
        self._postings: dict[str, Postings] = {}
        self._holders: dict[str, NDArray[np.intp]] = {}

    @property
    def has_one_passage_per_entry(self) -> bool:
        return self.entry_count == self.passage_count

    @cached_property
    def written(self) -> NDArray[np.float64]:
        """When each entry was written, or failing that, last saved."""
        dates = self.file_column("date")
        return np.where(np.isnan(dates), self.file_column("modified"), dates)

    def match_word_forms(self, query: str) -> None:
        """From now on, let a passage hold a word of `query` if it has another form or spelling of it."""
        from vault_tools.search import word_forms

        if not self.parts:
            return
        self._add_forms(word_forms.find_spellings(query))
        if len(self.postings(word_forms.HAS_FORMS).passages):
            self._add_forms(word_forms.find_forms(query))

    def postings(self, term: str) -> Postings:
        """Return the passages that hold `term`, in order, and how often each does."""
        if term not in self._postings:
            self._postings[term] = self._read_postings(term)
        return self._postings[term]

    def holders(self, term: str) -> NDArray[np.intp]:
        """Return the entries that hold `term`, in order."""
        if term not in self._holders:
            entries = self.entry_of[self.postings(term).passages]
            self._holders[term] = entries[_differs_from_previous(entries)]
        return self._holders[term]

    def passage_column(self, column: str) -> NDArray[Any]:
        """Return each passage's value in a `passage_*` column of the segments."""
        name = f"passage_{column}"
        return np.concatenate([part.segment.arrays[name][part.passages] for part in self.parts])

    def entry_column(self, column: str) -> NDArray[Any]:
        """Return each entry's value in an `entry_*` column of the segments."""
        name = f"entry_{column}"
        return np.concatenate([part.segment.arrays[name][part.entries] for part in self.parts])

    def file_column(self, column: str) -> NDArray[Any]:
        """Return, for each entry, its file's value in a `file_*` column of the segments."""
        values = []
        for part in self.parts:
            files = part.segment.arrays["entry_file"][part.entries]
            values.append(part.segment.arrays[f"file_{column}"][files])
        return np.concatenate(values)

    def max_per_entry(self, passage_values: NDArray[Any]) -> NDArray[Any]:
        """Return, for each entry, the highest of its passages' values."""
        if self.has_one_passage_per_entry:
            return passage_values
        return np.maximum.reduceat(passage_values, self.first_passage)

    def passages_in(self, entry: int) -> slice:
        """Return the numbers of an entry's passages."""
        start = int(self.first_passage[entry])
        if entry + 1 == self.entry_count:
            return slice(start, self.passage_count)
        return slice(start, int(self.first_passage[entry + 1]))

    def place(self, passage: int) -> Place:
        """Return where a passage is stored."""
        position = passage
        for part in self.parts:
            if position < len(part.passages):
                row = int(part.passages[position])
                return Place(segment=part.segment, file=int(part.segment.passage_files(row)), passage=row)
            position -= len(part.passages)
        raise IndexError(passage)

    def _add(self, piece: Slice, is_wanted_kind: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Add a slice's entries of the wanted kinds, and return the entry number of each added passage."""
        arrays = piece.segment.arrays
        is_wanted = piece.files[arrays["entry_file"]] & is_wanted_kind[arrays["entry_kind"]]
        passages = np.flatnonzero(is_wanted[arrays["passage_entry"]])
        if not len(passages):
            return np.zeros(0, np.intp)
        numbers = np.full(len(arrays["passage_entry"]), _NOT_IN_CORPUS, np.int32)
        numbers[passages] = self.passage_count + np.arange(len(passages))
        entry_numbers: NDArray[np.intp] = self.entry_count + is_wanted.cumsum() - 1
        entries = np.flatnonzero(is_wanted)
        self.parts.append(Part(segment=piece.segment, entries=entries, passages=passages, numbers=numbers))
        self.entry_count += len(entries)
        self.passage_count += len(passages)
        return entry_numbers[arrays["passage_entry"][passages]]

    def _add_forms(self, forms_by_term: dict[str, set[str]]) -> None:
        for term, forms in forms_by_term.items():
            counts = np.zeros(self.passage_count, np.float32)
            for found in map(self._read_postings, forms):
                counts[found.passages] = np.maximum(counts[found.passages], _FORM_SHARE * found.counts)
            own = self.postings(term)
            counts[own.passages] = own.counts
            passages = np.flatnonzero(counts).astype(np.int32)
            self._postings[term] = Postings(passages=passages, counts=counts[passages])
            self._holders.pop(term, None)

    def _read_postings(self, term: str) -> Postings:
        numbers = []
        counts = []
        for part in self.parts:
            found = part.segment.postings.find(term)
            numbers.append(part.numbers[found.passages])
            counts.append(found.counts)
        passages = np.concatenate(numbers)
        is_in_corpus = passages != _NOT_IN_CORPUS
        return Postings(passages=passages[is_in_corpus], counts=np.concatenate(counts)[is_in_corpus])


def _differs_from_previous(numbers: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return whether each number starts a new run of equal ones."""
    differs = np.ones(len(numbers), bool)
    differs[1:] = numbers[1:] != numbers[:-1]
    return differs
