"""Lays entries out as text for a model: whole, with their sources, inside markers that they cannot close."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.results import NOTICE
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import escaped, fenced, one_line
from vault_tools.vault.format.documents import Document

OPEN, CLOSE = "<agent-memory>", "</agent-memory>"

_MARKER = re.compile(r"<(?=[^\w<]*+agent\W?memory)", re.I)


@dataclass(frozen=True)
class Source:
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
        return self.source.path + (f"#{self.section}" if self.section else "")

    @property
    def shown(self) -> str:
        if self.failure is not None:
            # A title that was made from the guidance would hand the guidance over after all.
            title = "" if self.text.count(self.title.rstrip(".…")) > 1 else f" ({one_line(self.title)})"
            return f"STALE, do not follow: {self.place}{title}. Its premise fails: {self.failure}".replace(
                "\n", " "
            )
        return f"{one_line(self.place, 500)}\n{fenced(self.text)}"


def pieces(entry: Document, premises: PremiseTester, only: str | None = None) -> list[Piece]:
    """The whole file, unless it holds several lessons or `only` names one of its sections."""
    source = Source(entry.path, entry.revision)
    is_divided = only is not None or any(s.check or s.kind == "lesson" for s in entry.sections)
    whole = entry.sections[0]._replace(
        name=None, title=entry.title, start=entry.body_start, end=len(entry.text)
    )
    found = []
    for section in entry.sections if is_divided else [whole]:
        if only is None or section.name == only:
            state, detail = premises.test(entry.path, section.check)
            text = entry.text[section.start : section.end].replace("\r\n", "\n").strip("\n").rstrip()
            failure = one_line(detail or "", 200) if state == "fails" else None
            found.append(Piece(source, section.name, section.title, text, failure))
    return found


def in_bytes(text: str) -> int:
    return len(text.encode())


class ContextPack:
    """Takes lines for as long as the whole, markers included, measures no more than `budget`."""

    def __init__(self, budget: int, measure: Callable[[str], int] = len) -> None:
        self._lines, self._measure, self._headings = [OPEN, NOTICE], measure, set[str]()
        self.pieces: list[Piece] = []
        self.room = budget - measure(self.text)

    @property
    def text(self) -> str:
        return "\n".join([*self._lines, CLOSE])

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(piece.source for piece in self.pieces if piece.failure is None))

    def say(self, text: str, heading: str = "", sparing: int = 0) -> bool:
        """Add `text`, under `heading` the first time, if `sparing` of the room is left afterwards."""
        lines = [f"\n## {heading}"] * bool(heading and heading not in self._headings)
        lines.append(_MARKER.sub("&lt;", escaped(text)))
        size = sum(self._measure(line) + 1 for line in lines)
        if size > self.room - sparing:
            return False
        self._lines += lines
        self._headings.add(heading)
        self.room -= size
        return True

    def give(self, offered: Iterable[Piece], heading: str = "", sparing: int = 0) -> bool:
        """Add each piece that fits and is not here yet. Says whether all are here now."""
        is_complete = True
        for piece in offered:
            if any(p.source == piece.source and p.section in (None, piece.section) for p in self.pieces):
                continue
            if self.say(piece.shown, heading, sparing):
                self.pieces.append(piece)
            else:
                is_complete = False
        return is_complete
