"""What many commands return. A result's fields are its JSON fields, and `blocks` is its view."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from vault_tools.core.blocks import Block, Fact, Facts, Line, Revision, place
from vault_tools.text.context_markers import NOTICE
from vault_tools.text.phrases import phrase
from vault_tools.vault.revisions import NEW

T = TypeVar("T")

Status = Literal["active", "candidate", "duplicate", "retired", "rejected"]
CheckState = Literal["holds", "fails", "unchecked"]

# How much of a revision or a commit a terminal shows.
SHORT_REVISION = 8

_OUTCOMES = {
    "active": "Saved {}",
    "candidate": "Proposed {}. It is not guidance until a person accepts it.",
    "duplicate": "Already there: {}",
    "retired": "Removed {}. Git keeps it, and `memory rollback` brings it back.",
    "rejected": "Rejected; recorded in {}",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """What every command returns."""

    warnings: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        """The command line's exit code."""
        return 0

    def blocks(self) -> Iterator[Block]:
        """Yield what a reader is shown of this result."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Recalled(Result):
    """A result that holds stored text. `omitted` counts what a limit or the size cap left out."""

    omitted: int = 0
    notice: str = NOTICE

    def how_to_see_more(self) -> str:
        """Return the advice for a reader who wants what was left out."""
        return phrase("raise {--budget} CHARS")


@dataclass(frozen=True)
class Done(Result):
    """One sentence that says what happened."""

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
    """An item of the input that was passed over, and why."""

    item: str
    reason: str


@dataclass(frozen=True)
class Conflict:
    """An existing entry that a new one repeats, contradicts or refines."""

    path: str
    relation: Literal["duplicate", "contradicts", "refines"]
    section: str | None = None


@dataclass(frozen=True)
class Written(Result):
    """What became of one file. `revision` is `new` once the file is gone."""

    workspace: str
    path: str
    revision: str
    commit: str
    id: str | None
    status: Status
    conflicts: list[Conflict]
    # The closest entries whose relation to this one is for the caller to judge.
    related: list[str] = field(default_factory=list, kw_only=True)

    def blocks(self) -> Iterator[Block]:
        yield outcome_line(self.status, self.path, self.revision)
        if self.revision != NEW:
            facts: list[Fact] = [f"workspace {self.workspace}"]
            if self.id:
                facts.append(f"id {self.id}")
            yield Facts((*facts, Revision(self.revision)))
        if self.status == "duplicate":
            return
        for conflict in self.conflicts:
            verb = "repeats" if conflict.relation == "duplicate" else conflict.relation
            yield Line(f"It {verb} {place(conflict.path, conflict.section)}, which stays as it is.", "yellow")
        if self.related:
            yield Line(f"Related, so check that they agree with it: {', '.join(self.related)}", "dim")


def blocks_of(result: Result) -> Iterator[Block]:
    """Yield a result's whole view: the notice on stored text, its own blocks, what is left out, warnings."""
    if isinstance(result, Recalled):
        yield from _recalled_blocks(result)
    else:
        yield from result.blocks()
    for warning in result.warnings:
        yield Line(phrase("Note: {warning}", warning=warning), "yellow")


def capped(items: Iterable[T], size: Callable[[T], int], budget: int, skips: int = 0) -> list[T]:
    """Return the first items that fit in `budget`, passing over up to `skips` that do not.

    An entry is never cut, so if none fits the first comes whole.
    """
    kept: list[T] = []
    passed_over: list[T] = []
    for item in items:
        needed = size(item)
        if needed <= budget:
            kept.append(item)
            budget -= needed
            continue
        passed_over.append(item)
        if len(passed_over) > skips:
            break
    return kept or passed_over[:1]


def skipped_lines(skipped: list[Skipped]) -> Iterator[Block]:
    """Yield a line for each item that was passed over."""
    for one in skipped:
        yield Line(phrase("Skipped {item}: {reason}.", item=one.item, reason=one.reason), "yellow")


def outcome_line(status: Status, path: str, revision: str) -> Line:
    """Return the line that says what became of one file."""
    if status == "retired" and revision != NEW:
        text = f"Removed a section of {path}. Git keeps it, and `memory rollback` brings it back."
    elif status == "duplicate" and path.startswith("records/"):
        text = f"Not saved: see the rejection {path}"
    else:
        text = _OUTCOMES[status].format(path)
    return Line(text, "green")


def _recalled_blocks(result: Recalled) -> Iterator[Block]:
    blocks = list(result.blocks())
    has_stored_text = not all(isinstance(block, Line) for block in blocks)
    if has_stored_text:
        yield Line(result.notice, "dim")
    yield from blocks
    if result.omitted:
        advice = result.how_to_see_more()
        text = phrase("{count} more left out. To see them, {advice}.", count=result.omitted, advice=advice)
        yield Line(text, "dim")
