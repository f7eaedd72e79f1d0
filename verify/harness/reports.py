"""Prints the outcomes of checks, and formats Markdown tables."""

from collections.abc import Iterator, Sequence

# What each check claims, and whether that holds.
Checks = Iterator[tuple[str, bool]]


def report(claim: str, holds: bool) -> bool:
    """Print a check's outcome, and return it."""
    print("ok  " if holds else "FAIL", claim, flush=True)
    return holds


def summarize(outcomes: Sequence[bool]) -> int:
    """Print how many checks passed, and return the exit code."""
    print(f"{sum(outcomes)} of {len(outcomes)} checks passed.")
    return 0 if all(outcomes) else 1


def format_row(*cells: str) -> str:
    """Return a row of a table."""
    return f"| {' | '.join(cells)} |"


def format_heading(*columns: str) -> str:
    """Return the first two lines of a table."""
    rule = ["---" for _ in columns]
    return f"{format_row(*columns)}\n{format_row(*rule)}"
