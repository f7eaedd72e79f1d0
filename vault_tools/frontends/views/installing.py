"""An installation's plan, or what came of it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line, Quote

if TYPE_CHECKING:
    from vault_tools.operations.installing import SetUp


def setup(result: SetUp) -> Iterator[Block]:
    yield Line("Done:" if result.done else "The plan:", "bold")
    yield from (Line(f"  {action}") for action in result.actions)
    for change in result.changes:
        yield Line(f"  {change.action} {change.path} ({change.what})")
    yield from (Quote(c.path, (), c.diff, is_diff=True) for c in result.changes if c.diff)
    yield from (Line(f"Skipped: {its.reason}", "yellow") for its in result.skipped)
    if result.demonstration:
        yield Quote("Tried in a temporary vault", (), result.demonstration)
    if result.to_do:
        yield Line("Left for you:", "bold")
        yield from (Line(f"  - {task}") for task in result.to_do)
    if not result.done:
        yield Line("Nothing was changed.")
