"""What an erasure would take, and what it took."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_tools.frontends.blocks import Block, Line

if TYPE_CHECKING:
    from vault_tools.operations.forgetting import Forgotten


def forgotten(result: Forgotten) -> Iterator[Block]:
    if result.understood and not result.done:
        yield Line(f"Understood as {result.understood}.")
    if result.targets or result.also:
        yield Line("Erased:" if result.done else "This would be erased:", "bold")
        yield from listed(result.targets, result.details, result.also)
    if result.related:
        yield Line("Left alone" + (":" if result.done else ", unless you add it with --path:"), "bold")
        yield from listed(result.related, result.details, [])
    if result.command:
        yield Line("Nothing has changed yet. To stop using an entry and keep its history, run")
        yield Line("  memory retire PATH --reason TEXT", "dim")
        yield Line("To erase all of the above, with no way back, run", "red")
        yield Line(f"  {result.command}")
    elif not result.done:
        yield Line("Nothing matches, so there is nothing to erase.")
    if result.verified:
        yield Line(f"The receipt holds: {result.verified}.", "green")
    elif result.done:
        receipt = f" Receipt: {result.receipt}" if result.receipt else ""
        yield Line(f"Every layer was searched again, and nothing is left.{receipt}", "green")
    if result.out_of_reach:
        yield Line(f"Out of reach: {'; '.join(result.out_of_reach)}.", "yellow")


def listed(paths: list[str], details: dict[str, str], also: list[str]) -> Iterator[Block]:
    """Lines and not a table, which a narrow terminal could cut short."""
    yield from (Line(f"- {path}: {details[path]}" if path in details else f"- {path}") for path in paths)
    yield from (Line(f"- {other}") for other in also)
