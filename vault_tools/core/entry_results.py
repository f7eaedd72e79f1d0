"""The results that several reads share: hits, whole files and listings."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Quote, Table, place
from vault_tools.core.results import CheckState, Recalled


@dataclass(frozen=True)
class Listed:
    """`note` says why a file is hidden or was retired."""

    path: str
    revision: str
    title: str
    kind: str
    id: str | None
    note: str | None = None


@dataclass(frozen=True)
class Listing(Recalled):
    files: list[Listed]

    def blocks(self) -> Iterator[Block]:
        noted = any(file.note for file in self.files)
        columns = ("path", "title", "kind", "revision", "note")[: 4 + noted]
        rows = [(f.path, f.title, f.kind, f.revision, f.note or "")[: 4 + noted] for f in self.files]
        yield Table(columns, rows) if rows else Line("No such entries.")


@dataclass(frozen=True)
class File:
    path: str
    revision: str
    title: str
    kind: str
    text: str
    section: str | None = None
    check: CheckState | None = None
    check_detail: str | None = None


@dataclass(frozen=True)
class Files(Recalled):
    files: list[File]

    def blocks(self) -> Iterator[Block]:
        yield from map(_entry, self.files)
        if not self.files:
            yield Line("No entries yet.")


@dataclass(frozen=True)
class Hit:
    path: str
    section: str | None
    revision: str
    title: str
    kind: str
    score: float
    text: str
    check: CheckState | None
    check_detail: str | None
    explanation: str | None


@dataclass(frozen=True)
class Hits(Recalled):
    hits: list[Hit]
    mode: str

    def blocks(self) -> Iterator[Block]:
        for hit in self.hits:
            yield _entry(hit, hit.explanation or "")
        if not self.hits:
            yield Line("Nothing found.")


def _entry(entry: Hit | File, extra: str = "") -> Quote:
    fails = entry.check == "fails"
    premise = {"holds": "premise holds", "unchecked": f"premise unchecked ({entry.check_detail})"}
    facts = (entry.kind, f"revision {entry.revision}", premise.get(entry.check or "", ""), extra)
    alert = f"STALE: its premise fails ({entry.check_detail}). Do not follow it without asking." * fails
    return Quote(place(entry.path, entry.section), tuple(filter(None, facts)), entry.text, alert)
