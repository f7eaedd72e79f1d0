"""What `memory import` returns, and how it is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.results import Result, Skipped
from vault_tools.text.display import counted
from vault_tools.vault import layout

# An item's status, by what its candidate would do.
STATUSES = {"add": "added", "replace": "updated", "retire": "retired"}

# How many rows of each table the text shows. The JSON has all. Candidates get most: they need a decision.
_SHOWN_FILES = 10
_SHOWN_CANDIDATES = 100
_SHOWN_SKIPPED = 30

_ACTIONS = {status: action for action, status in STATUSES.items()}
# What `--discover` counts in each format. In the others it counts transcripts.
_COUNTED_UNITS = {"rules": "rule", "adr": "decision", "notes": "note", "memory-core": "memory-core file"}


@dataclass(frozen=True)
class Arrived:
    """One imported item. A candidate also has the `target` that it asks for, a `kind` and a `title`."""

    status: str
    path: str
    origin: str
    target: str | None = None
    kind: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class Importable:
    """Something on this machine that could be imported, and the command that would do it."""

    path: str
    format: str
    count: int
    command: str

    @property
    def amount(self) -> str:
        """What it holds, such as "3 rules"."""
        if not self.count:
            return "reference matter"
        return counted(self.count, _COUNTED_UNITS.get(self.format, f"{self.format} transcript"))


@dataclass(frozen=True)
class Imported(Result):
    """What was imported. `batch` names its candidates for `review`.

    `found` is what `--discover` saw, and `command` imports all of that, unless this call did.
    """

    workspace: str
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    items: list[Arrived] = field(default_factory=list)
    commit: str | None = None
    batch: str | None = None
    dry_run: bool = False
    found: list[Importable] | None = None
    command: str | None = None
    # How many retirements are proposed, of rules that their file no longer has.
    retired: int = 0

    @property
    def summary(self) -> str:
        """The counts, as one sentence."""
        counts = [f"{self.added} added", f"{self.updated} updated"]
        if self.retired:
            counts.append(f"{self.retired} to retire")
        counts += [f"{self.unchanged} unchanged", f"{len(self.skipped)} skipped"]
        return ", ".join(counts) + "."

    def blocks(self) -> Iterator[Block]:
        if self.found is not None and self.command:
            yield from _discovery_blocks(self.found, self.command)
            return
        files = [item for item in self.items if not item.target]
        waiting = [item for item in self.items if item.target]
        yield from _tables(files, waiting, self.skipped)
        summary = self.summary
        if self.dry_run:
            summary = f"Dry run, nothing was written: {summary}"
        yield Line(summary, "green")
        if self.commit:
            yield from _where_to_find(files)
        if self.batch:
            yield Line(f"In the inbox: {len(waiting)}. Read them with `memory inbox` or `memory review`.")
            yield Line(f"To accept all that you do not reject: memory review accept --batch {self.batch}")


def _tables(files: list[Arrived], waiting: list[Arrived], skipped: list[Skipped]) -> Iterator[Block]:
    """Yield the tables of the files, the candidates and the skipped items."""
    file_rows = [(item.status, item.path, item.origin) for item in files]
    yield from _capped_table(("", "file", "from"), file_rows, _SHOWN_FILES)
    candidate_rows = [
        (item.kind or "", item.title or "", f"{_ACTIONS[item.status]} {item.target}") for item in waiting
    ]
    yield from _capped_table(("candidate", "title", "would"), candidate_rows, _SHOWN_CANDIDATES)
    skipped_rows = [(item.item, item.reason) for item in skipped]
    yield from _capped_table(("skipped", "why"), skipped_rows, _SHOWN_SKIPPED)


def _capped_table(columns: tuple[str, ...], rows: Sequence[tuple[str, ...]], limit: int) -> Iterator[Block]:
    if rows:
        yield Table(columns, list(rows[:limit]))
    if len(rows) > limit:
        yield Line(f"And {len(rows) - limit} more; --json lists all.", "dim")


def _where_to_find(files: list[Arrived]) -> Iterator[Block]:
    """Yield a line for each area that got files, with the command that reaches them."""
    counts = Counter(layout.area_of(item.path) for item in files)
    advice = {
        "conversations": "Find them with `memory search WORDS --kind conversation`.",
        "logs": "Find them with `memory log search WORDS`.",
        "handoffs": "`memory handoff list` shows them.",
        "imports": "Searched, but not guidance until `memory move`.",
    }
    for area, sentence in advice.items():
        if counts[area]:
            yield Line(f"In {area}/: {counts[area]}. {sentence}", "dim")


def _discovery_blocks(found: list[Importable], command: str) -> Iterator[Block]:
    for importable in found:
        yield Line(f"{importable.amount}:", "bold")
        yield Line(f"  {importable.command}")
    if found:
        yield Line(f"Nothing was imported. To bring in all of it: {command}")
    else:
        yield Line("Nothing was found for this project.")
    yield Line("`memory import PATH` also takes an export of chats, a folder of notes, or any file.", "dim")
