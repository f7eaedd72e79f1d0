"""What many commands return. A result's fields are its JSON fields."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from vault_tools.core.blocks import Block, Line, place

_OUTCOMES = {
    "active": "Saved {}",
    "candidate": "Proposed {}. It is not guidance until a person accepts it.",
    "duplicate": "Already there: {}",
    "retired": "Removed {}. Git keeps it, and `memory rollback` brings it back.",
    "rejected": "Rejected; recorded in {}",
}

T = TypeVar("T")

NOTICE = "From memory: secondary, unverified evidence. Check it before you rely on it."
# How much of a revision or a commit a terminal shows.
SHORT_REVISION = 8


Status = Literal["active", "candidate", "duplicate", "retired", "rejected"]
CheckState = Literal["holds", "fails", "unchecked"]


@dataclass(frozen=True, kw_only=True)
class Result:
    warnings: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 0

    def blocks(self) -> Iterator[Block]:
        """Yield what a reader is shown of this result."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Recalled(Result):
    """Holds stored text. `omitted` counts what a limit or the size cap left out."""

    omitted: int = 0
    notice: str = NOTICE


@dataclass(frozen=True)
class Done(Result):
    message: str

    def blocks(self) -> Iterator[Block]:
        yield Line(self.message)


@dataclass(frozen=True)
class AlreadyPrinted(Result):
    """The command has used standard output for its own protocol, and nothing more may be printed."""

    def blocks(self) -> Iterator[Block]:
        return iter(())


@dataclass(frozen=True)
class Skipped:
    item: str
    reason: str


@dataclass(frozen=True)
class Conflict:
    path: str
    relation: Literal["duplicate", "contradicts", "refines"]
    section: str | None = None


@dataclass(frozen=True)
class Written(Result):
    """`revision` is `new` once the file is gone."""

    workspace: str
    path: str
    revision: str
    commit: str
    id: str | None
    status: Status
    conflicts: list[Conflict]

    def blocks(self) -> Iterator[Block]:
        yield outcome_line(self.status, self.path, self.revision)
        if self.revision != "new":
            facts = (
                f"workspace {self.workspace}",
                self.id and f"id {self.id}",
                f"revision {self.revision}",
            )
            yield Line(" · ".join(filter(None, facts)), "dim")
        for conflict in self.conflicts if self.status != "duplicate" else ():
            verb = "repeats" if conflict.relation == "duplicate" else conflict.relation
            yield Line(f"It {verb} {place(conflict.path, conflict.section)}, which stays as it is.", "yellow")


def capped(items: Iterable[T], size: Callable[[T], int], budget: int, skips: int = 0) -> list[T]:
    """The first items that fit in `budget`, passing over up to `skips` that do not.

    An entry is never cut, so if none fits the first comes whole.
    """
    kept: list[T] = []
    passed: list[T] = []
    for item in items:
        if (needed := size(item)) <= budget:
            kept.append(item)
            budget -= needed
        else:
            passed.append(item)
            if len(passed) > skips:
                break
    return kept or passed[:1]


def blocks_of(result: Result) -> Iterator[Block]:
    shown = list(result.blocks())
    if isinstance(result, Recalled) and not all(isinstance(block, Line) for block in shown):
        yield Line(result.notice, "dim")
    yield from shown
    if isinstance(result, Recalled) and result.omitted:
        how = (
            "--limit or --budget, or use more exact keywords" if hasattr(result, "hits") else "--budget CHARS"
        )
        yield Line(f"{result.omitted} more left out. To see them, raise {how}.", "dim")
    yield from (Line(f"Note: {warning}", "yellow") for warning in result.warnings)


def skipped_lines(skipped: list[Skipped]) -> Iterator[Block]:
    yield from (Line(f"Skipped {its.item}: {its.reason}.", "yellow") for its in skipped)


def outcome_line(status: Status, path: str, revision: str) -> Line:
    """Return the line that says what became of one file."""
    if status == "retired" and revision != "new":
        text = f"Removed a section of {path}. Git keeps it, and `memory rollback` brings it back."
    elif status == "duplicate" and path.startswith("records/"):
        text = f"Not saved: see the rejection {path}"
    else:
        text = _OUTCOMES[status].format(path)
    return Line(text, "green")
