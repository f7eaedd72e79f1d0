"""Lays entries out as text for a model: whole, with their sources, inside markers that they cannot close."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.blocks import place
from vault_tools.services.compact_text import compact_lesson
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.context_markers import CLOSE, NOTICE, OPEN, make_inert
from vault_tools.text.display import fenced, one_line
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section

# Long enough that a real path is shown whole, since the model passes it to `memory read`.
PATH_CHARS = 500

_FAILURE_CHARS = 200


@dataclass(frozen=True)
class Source:
    """A file whose text was given, and its revision."""

    path: str
    revision: str


class Piece(NamedTuple):
    """An entry, or one lesson of a file that has several. `failure` says why its premise fails."""

    source: Source
    section: str | None
    title: str
    text: str
    failure: str | None

    @property
    def place(self) -> str:
        """The path, followed by `#section` if the piece is not a whole file."""
        return place(self.source.path, self.section)

    def render(self) -> str:
        """Return what a model is shown: the text, or only a warning if the premise fails."""
        if self.failure is None:
            # Only a text of several lines could pass for a heading or for another entry.
            shown = f"\n{fenced(self.text)}" if "\n" in self.text else f" {self.text}"
            return f"- {one_line(self.place, PATH_CHARS)}{shown}"
        name = self.place
        # A title that was made from the guidance would hand the guidance over after all.
        title_repeats_guidance = self.text.count(self.title.rstrip(".…")) > 1
        if not title_repeats_guidance:
            name += f" ({one_line(self.title)})"
        warning = f"STALE, do not follow: {name}. Its premise fails: {self.failure}"
        return warning.replace("\n", " ")


class Item(NamedTuple):
    """One text of a pack, below its heading. `piece` is None for a title, a note or a line of our own."""

    heading: str
    text: str
    piece: Piece | None


class ContextPack:
    """Collects items for a model while the whole text, markers included, fits `budget`."""

    def __init__(self, budget: int, measure: Callable[[str], int] = len) -> None:
        self._lines = [OPEN, NOTICE]
        self._measure = measure
        self._heading = ""
        self.items: list[Item] = []
        self.pieces: list[Piece] = []
        self.room = budget - measure(self.text)

    @property
    def text(self) -> str:
        """Everything that was added, between the markers."""
        return "\n".join([*self._lines, CLOSE])

    @property
    def sources(self) -> list[Source]:
        """The files whose text was given. A warning about a stale one does not count."""
        return list(dict.fromkeys(piece.source for piece in self.pieces if piece.failure is None))

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        """Keep `size` of the room from whatever is added inside the block."""
        self.room -= size
        try:
            yield
        finally:
            self.room += size

    def add_text(self, text: str, heading: str = "") -> bool:
        """Add `text` if it fits, after `heading` if that is new, and return whether it did fit."""
        return self.add_item(Item(heading=heading, text=text, piece=None))

    def add_item(self, item: Item) -> bool:
        """Add an item if it fits, and return whether it did."""
        lines = []
        if item.heading and item.heading != self._heading:
            lines.append(f"\n## {item.heading}")
        lines.append(make_inert(item.text))
        size = sum(self._measure(line) + len("\n") for line in lines)
        if size > self.room:
            return False
        self._lines += lines
        self._heading = item.heading
        self.room -= size
        self.items.append(item)
        if item.piece:
            self.pieces.append(item.piece)
        return True

    def add_pieces(self, pieces: Iterable[Piece], heading: str = "") -> bool:
        """Add each piece that fits and is not here yet, and return whether all are here now."""
        is_complete = True
        for piece in pieces:
            if self._contains(piece):
                continue
            if not self.add_item(Item(heading=heading, text=piece.render(), piece=piece)):
                is_complete = False
        return is_complete

    def _contains(self, piece: Piece) -> bool:
        """Return whether the piece is here, by itself or as part of its whole file."""
        return any(
            added.source == piece.source and added.section in (None, piece.section) for added in self.pieces
        )


def split_into_pieces(
    entry: Document, premises: PremiseTester, section_name: str | None = None
) -> list[Piece]:
    """Return an entry as pieces, with their premises tested.

    A file is one piece, unless it holds several lessons or `section_name` picks one of its sections.
    """
    source = Source(path=entry.path, revision=entry.revision)
    pieces = []
    for section in choose_sections(entry, section_name):
        state, detail = premises.test(entry.path, section.check)
        failure = None
        if state == "fails":
            failure = one_line(detail or "", _FAILURE_CHARS)
        text = section_text(entry, section)
        if failure is None:
            text = compact_lesson(entry, section) or text
        pieces.append(
            Piece(source=source, section=section.name, title=section.title, text=text, failure=failure)
        )
    return pieces


def section_text(entry: Document, section: Section) -> str:
    """Return a section as a model is given it."""
    return entry.text[section.start : section.end].replace("\r\n", "\n").strip("\n").rstrip()


def count_bytes(text: str) -> int:
    """Return the size of `text` in UTF-8, for a budget that a client counts in bytes."""
    return len(text.encode())


def choose_sections(entry: Document, name: str | None) -> list[Section]:
    """Return the section of that name; else each lesson of a file that has lessons, or the file as one."""
    if name is not None:
        return [section for section in entry.sections if section.name == name]
    if any(section.check or section.kind == "lesson" for section in entry.sections):
        return list(entry.sections)
    whole = entry.sections[0]._replace(
        name=None, title=entry.title, start=entry.body_start, end=len(entry.text)
    )
    return [whole]
