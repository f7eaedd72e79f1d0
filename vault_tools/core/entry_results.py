"""The results that several reads share: listings and whole files."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.entry_quotes import quote_entry
from vault_tools.core.results import CheckState, Recalled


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
            yield quote_entry(file)
        if not self.files:
            yield Line("No entries yet.")
