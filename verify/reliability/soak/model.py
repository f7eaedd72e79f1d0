"""What one worker has been told is in the vault. It shares no code with the product.

Every entry has a made-up word as its name and another in its text, so any output shows what it gives away.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

State = Literal["active", "evidence", "candidate", "sealed", "removed", "erased"]

_LETTERS = "bcdfghjkmnpqrtvwxz"
_WORD = re.compile(rb"zq[a-z]{9}k")


def words_in(data: bytes) -> set[str]:
    """Return the made-up words in any bytes, whatever their case."""
    return {word.decode() for word in _WORD.findall(data.lower())}


def new_word(chance: random.Random) -> str:
    """Return a made-up word."""
    return f"zq{''.join(chance.choices(_LETTERS, k=9))}k"


@dataclass
class Entry:
    """One entry of the vault, as a worker knows it."""

    name: str
    word: str
    # None for a global entry.
    slug: str | None
    state: State
    path: str = ""
    # The words that it once had, which history alone must still have.
    earlier: list[str] = field(default_factory=list)
    is_sealed: bool = False
    # Whether `word` came from a hand edit, and so may never have been committed.
    is_typed: bool = False

    @property
    def words(self) -> set[str]:
        return {self.name, self.word, *self.earlier}

    def is_shown_in(self, slug: str) -> bool:
        """Return whether a read in this project may show the entry."""
        return self.state in ("active", "evidence") and self.slug in (None, slug)


@dataclass
class Model:
    """A worker's entries, the words that it added to the shared files, and those that it erased."""

    entries: list[Entry] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    erased: set[str] = field(default_factory=set)

    def having(self, *states: State) -> list[Entry]:
        """Return the entries that are in any of these states."""
        return [entry for entry in self.entries if entry.state in states]

    def leaks(self, output: bytes, slug: str) -> Iterator[str]:
        """Yield each word that a read in this project showed, and must not have."""
        shown = words_in(output)
        yield from (f"{word} (erased)" for word in shown & self.erased)
        for entry in self.entries:
            hidden = set(entry.earlier) if entry.is_shown_in(slug) else entry.words
            yield from (f"{word} of {entry}" for word in shown & hidden)
