"""How each result reads: as blocks, from the function that is named after its class."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from vault_tools.frontends.blocks import Block, Line
from vault_tools.operations.results import Recalled

_MODULES = {
    **dict.fromkeys(("results", "review", "by_hand"), "writes"),
    **dict.fromkeys(("recall", "reading", "listing", "versions", "handoffs"), "reads"),
    **dict.fromkeys(("inbox", "agenda", "checks", "conflicts"), "trust"),
    **dict.fromkeys(("status", "doctor", "projects", "workspaces", "config", "models"), "upkeep"),
    **dict.fromkeys(("scratch", "observing", "preferences", "runs", "checkpoints"), "learning"),
    **dict.fromkeys(("reflection", "asking", "curating"), "learning"),
    "hooks": "context",
}


def view_of(result_type: type) -> Any:
    """The function named after the result's class."""
    family = result_type.__module__.rpartition(".")[2]
    return getattr(import_module(f"{__name__}.{_MODULES.get(family, family)}"), result_type.__name__.lower())


def of(result: Any) -> Iterator[Block]:
    shown = list(view_of(type(result))(result))
    if isinstance(result, Recalled) and not all(isinstance(block, Line) for block in shown):
        yield Line(result.notice, "dim")
    yield from shown
    if isinstance(result, Recalled) and result.omitted:
        how = (
            "--limit or --budget, or use more exact keywords" if hasattr(result, "hits") else "--budget CHARS"
        )
        yield Line(f"{result.omitted} more left out. To see them, raise {how}.", "dim")
    yield from (Line(f"Note: {warning}", "yellow") for warning in result.warnings)
