"""What was written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, place

if TYPE_CHECKING:
    from vault_tools.operations.by_hand import Committed
    from vault_tools.operations.results import Done, Written
    from vault_tools.operations.review import Decided, Outcome

_OUTCOMES = {
    "active": "Saved {}",
    "candidate": "Proposed {}. It is not guidance until a person accepts it.",
    "duplicate": "Already there: {}",
    "retired": "Removed {}. Git keeps it, and `memory rollback` brings it back.",
    "rejected": "Rejected; recorded in {}",
}


def written(result: Written) -> Iterator[Block]:
    yield _outcome(result)
    if result.revision != "new":
        facts = (
            f"workspace {result.workspace}",
            result.id and f"id {result.id}",
            f"revision {result.revision}",
        )
        yield Line(" · ".join(filter(None, facts)), "dim")
    for conflict in result.conflicts if result.status != "duplicate" else ():
        verb = "repeats" if conflict.relation == "duplicate" else conflict.relation
        yield Line(f"It {verb} {place(conflict.path, conflict.section)}, which stays as it is.", "yellow")


def decided(result: Decided) -> Iterator[Block]:
    yield from written(result)
    yield from map(_outcome, result.outcomes[1:])
    yield Line(f"To take it back: memory review undo {result.commit[:12]}", "dim")


def done(result: Done) -> Iterator[Block]:
    yield Line(result.message)


def committed(result: Committed) -> Iterator[Block]:
    more = f" and {len(result.paths) - 10} more" if len(result.paths) > 10 else ""
    yield Line(
        f"Committed {', '.join(result.paths[:10])}{more}" if result.paths else "Nothing was committed."
    )
    yield from (Line(f"Held back: {held.reason}", "red") for held in result.held)


def _outcome(result: Written | Outcome) -> Line:
    outcome = _OUTCOMES[result.status]
    if result.status == "retired" and result.revision != "new":
        outcome = outcome.replace("Removed", "Removed a section of")
    elif result.status == "duplicate" and result.path.startswith("records/"):
        outcome = "Not saved: see the rejection {}"
    return Line(outcome.format(result.path), "green")
