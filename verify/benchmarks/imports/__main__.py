"""Imports a generated ChatGPT export at two sizes, and compares peak memory and time for each megabyte."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from verify.benchmarks.imports import export
from verify.reliability.limits import capped

MEMORY_LIMIT_MB = 500
SLOWDOWN_LIMIT = 1.5
CAPS = capped.Caps(megabytes=4 * MEMORY_LIMIT_MB, cpu_seconds=3_600)


class Run(NamedTuple):
    added: int
    unchanged: int
    seconds: float
    cpu_seconds: float
    peak_mb: float


def imported(archive: Path, home: Path) -> Run:
    started, ran = time.monotonic(), capped.run(home, ("import", str(archive)), CAPS)
    result = json.loads(ran.output or "{}")
    if ran.code or result["skipped"]:
        sys.exit(f"The import failed with exit code {ran.code}: {ran.output[:1000]}")
    seconds = time.monotonic() - started
    return Run(result["added"], result["unchanged"], seconds, ran.cpu_seconds, ran.peak_megabytes)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify imports", description=__doc__)
    parser.add_argument(
        "--chats", type=int, default=5_000, help="in the larger export; the smaller has a tenth"
    )
    parser.add_argument("--chat-bytes", type=int, default=100_000)
    arguments = parser.parse_args()
    rates, is_sound = [], True
    print("chats | JSON MB | Markdown MB | run | seconds | CPU seconds | CPU ms/MB | peak MB")
    for chats in (arguments.chats // 10, arguments.chats):
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            size = export.write(home / "export.zip", chats, arguments.chat_bytes) / 1e6
            first, second = (imported(home / "export.zip", home) for _ in range(2))
            kept = (
                sum(file.stat().st_size for file in home.glob(".agents/memory/conversations/**/*.md")) / 1e6
            )
        for name, run in (("first", first), ("again", second)):
            figures = (run.seconds, run.cpu_seconds, 1000 * run.cpu_seconds / size, run.peak_mb)
            print(
                chats,
                f"{size:.0f}",
                f"{kept:.0f}",
                name,
                *(f"{f:.0f}" for f in figures),
                sep=" | ",
                flush=True,
            )
            is_sound &= run.peak_mb < MEMORY_LIMIT_MB
        is_sound &= (first.added, second.added, second.unchanged) == (chats, 0, chats)
        rates.append(first.cpu_seconds / size)
    slowdown = rates[1] / rates[0]
    print(f"At ten times the size, a megabyte takes {slowdown:.2f} x the CPU time (limit {SLOWDOWN_LIMIT}).")
    print(f"Every chat added once, in under {MEMORY_LIMIT_MB} MB: {'yes' if is_sound else 'NO'}.")
    return 0 if is_sound and slowdown <= SLOWDOWN_LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
