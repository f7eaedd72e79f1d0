"""The results that several reads share: listings, whole files and hits."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Fact, Line, Quote, Revision, Table, place
from vault_tools.core.results import CheckState, Recalled
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout


@dataclass(frozen=True)
class Listed:
    """A file without its text. `note` says why it is hidden or was retired."""

    path: str
    revision: str
    title: str
    kind: str
    id: str | None
    note: str | None = None
    pinned: bool = False


@dataclass(frozen=True)
class Listing(Recalled):
    """Files without their text."""

    files: list[Listed]

    def blocks(self) -> Iterator[Block]:
        if not self.files:
            yield Line("No such entries.")
            return
        has_notes = any(file.note for file in self.files)
        columns = ["path", "title", "kind", "revision"]
        if has_notes:
            columns.append("note")
        rows = []
        for file in self.files:
            row = [file.path, file.title, file.kind, file.revision]
            if has_notes:
                row.append(file.note or "")
            rows.append(tuple(row))
        yield Table(tuple(columns), rows)


@dataclass(frozen=True)
class File:
    """A file or one of its sections, and how its premise stands."""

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
    """Files with their text."""

    files: list[File]

    def blocks(self) -> Iterator[Block]:
        for file in self.files:
            yield _quote_entry(file)
        if not self.files:
            yield Line("No entries yet.")


@dataclass(frozen=True)
class Hit:
    """An entry that a search found, and how its premise stands."""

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
    """What a search found, best first. `mode` is `hybrid`, `keyword` or `regex`."""

    hits: list[Hit]
    mode: str

    def blocks(self) -> Iterator[Block]:
        for hit in self.hits:
            yield _quote_entry(hit, hit.explanation)
        if not self.hits:
            yield Line("Nothing found.")

    def how_to_see_more(self) -> str:
        return phrase("raise {--limit} or {--budget}, or use more exact keywords")


def _quote_entry(entry: Hit | File, explanation: str | None = None) -> Quote:
    """Return an entry's text under its path and facts, with an alert if its premise fails."""
    facts: list[Fact] = [entry.kind, Revision(entry.revision)]
    if layout.is_team(entry.path):
        facts.append("the team's")
    alert = ""
    if entry.check == "holds":
        facts.append("premise holds")
    elif entry.check == "unchecked":
        facts.append(f"premise unchecked ({entry.check_detail})")
    elif entry.check == "fails":
        alert = f"STALE: its premise fails ({entry.check_detail}). Do not follow it without asking."
    if explanation:
        facts.append(explanation)
    return Quote(heading=place(entry.path, entry.section), facts=tuple(facts), text=entry.text, alert=alert)
