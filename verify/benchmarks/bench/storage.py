"""Measures how large a vault's Git folder grows when every lesson is a commit of its own."""

import subprocess
from pathlib import Path

from vault_tools import Memory
from verify.benchmarks.bench.vaults import SLUG, Prose
from verify.harness.reports import format_heading, format_row

SAMPLE_EVERY = 10

_STAT_BLOCK_BYTES = 512


def measure(root: Path, prose: Prose, captures: int) -> str:
    """Capture lessons into a new vault, and return a table of its sizes."""
    memory = Memory(root, root.parent, SLUG)
    peak = 0.0
    for done in range(1, captures + 1):
        parts = prose.parts()
        memory.capture(premise=parts["premise"], guidance=parts["guidance"], why=parts["why"])
        if done % SAMPLE_EVERY == 0:
            peak = max(peak, _megabytes(root / ".git"))
    left = _megabytes(root / ".git")
    subprocess.run(["git", "-C", root, "gc", "-q"], check=True)
    packed = _megabytes(root / ".git")
    heading = format_heading("Captures", "Largest .git, MB", "At the end", "After `git gc`")
    row = format_row(f"{captures:,}", f"{max(peak, left):.1f}", f"{left:.1f}", f"{packed:.1f}")
    return f"\n{heading}\n{row}"


def _megabytes(folder: Path) -> float:
    """Return the space that a folder takes on disk, which for small files is more than their length."""
    total = 0
    for file in folder.rglob("*"):
        status = file.stat()
        total += max(status.st_size, _STAT_BLOCK_BYTES * getattr(status, "st_blocks", 0))
    return total / 1e6
