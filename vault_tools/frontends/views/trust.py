"""What awaits a person's judgement: candidates, premises and conflicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, Quote, Table, place

if TYPE_CHECKING:
    from vault_tools.operations.agenda import Agenda, Direct
    from vault_tools.operations.checks import Checks
    from vault_tools.operations.conflicts import Pairs
    from vault_tools.operations.inbox import Candidates, Related, Waiting

RELATIONS = {
    "target": "it would change",
    "similar": "it resembles",
    "duplicate": "it repeats",
    "contradicts": "it contradicts",
    "refines": "it refines",
}


def candidates(result: Candidates | Agenda) -> Iterator[Block]:
    for waiting in result.candidates:
        yield candidate(waiting)
        yield from map(related, waiting.related)
    if not result.candidates:
        yield Line("The inbox is empty.")


def agenda(result: Agenda) -> Iterator[Block]:
    yield from candidates(result)
    if result.candidates:
        yield Line(
            "Decide with `memory review accept|reject PATH`, or run `memory review` at a terminal.", "dim"
        )
    if result.captured:
        yield Line("Changed directly since the last review (`memory review done` marks these as seen):")
        yield captured(result.captured)


def captured(changes: list[Direct]) -> Table:
    return Table(("what", "path"), [(change.subject, change.path) for change in changes])


def candidate(waiting: Waiting) -> Quote:
    plan = f"candidate to {waiting.action} {waiting.target or 'an entry'}"
    facts = (plan, f"id {waiting.id}", f"revision {waiting.revision}")
    return Quote(waiting.path, facts, waiting.text, waiting.note or "")


def related(entry: Related) -> Quote:
    facts = (f"{RELATIONS[entry.relation]} this entry", f"revision {entry.revision}")
    return Quote(place(entry.path, entry.section), facts, entry.text)


def checks(result: Checks) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = [
        (c.check, place(c.path, c.section), c.test, c.check_detail) for c in result.checks
    ]
    yield Table(("premise", "entry", "check", "detail"), rows) if rows else Line("No entry has a check.")


def pairs(result: Pairs) -> Iterator[Block]:
    for pair in result.pairs:
        a, b = (place(side.path, side.section) for side in (pair.a, pair.b))
        yield Quote(pair.relation, (), f"{a}\n  {pair.a.text}\n{b}\n  {pair.b.text}")
    if not result.pairs:
        yield Line("No conflicts found.")
