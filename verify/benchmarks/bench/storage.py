"""How large a vault's Git folder grows when every lesson is a commit of its own."""

import subprocess
from pathlib import Path

from vault_tools import Memory
from verify.benchmarks.bench.vaults import SLUG, Prose

SAMPLE_EVERY = 10


def measure(root: Path, prose: Prose, captures: int) -> str:
    memory, peak = Memory(root, root.parent, SLUG), 0.0
    for done in range(1, captures + 1):
        parts = prose.parts()
        memory.capture(premise=parts["premise"], guidance=parts["guidance"], why=parts["why"])
        if done % SAMPLE_EVERY == 0:
            peak = max(peak, _megabytes(root / ".git"))
    left = _megabytes(root / ".git")
    subprocess.run(["git", "-C", root, "gc", "-q"], check=True)
    sizes = f"{max(peak, left):.1f} | {left:.1f} | {_megabytes(root / '.git'):.1f}"
    heading = "| Captures | Largest .git, MB | At the end | After `git gc` |"
    return "\n".join(["", heading, "| --- " * 4 + "|", f"| {captures:,} | {sizes} |"])


def _megabytes(folder: Path) -> float:
    """The space taken on disk, which for small files is more than their length."""
    statuses = (file.stat() for file in folder.rglob("*"))
    return sum(max(status.st_size, 512 * getattr(status, "st_blocks", 0)) for status in statuses) / 1e6
