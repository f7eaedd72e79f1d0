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
# How much more CPU time a megabyte may take in the larger export.
SLOWDOWN_LIMIT = 1.5
# Far above the limits, so that a run that misses them is still measured.
CAPS = capped.Caps(megabytes=4 * MEMORY_LIMIT_MB, cpu_seconds=3_600)

_BYTES_IN_MB = 1e6


class Run(NamedTuple):
    """What one `memory import` did, and what it cost."""

    added: int
    unchanged: int
    seconds: float
    cpu_seconds: float
    peak_mb: float


class Measurement(NamedTuple):
    """One export, imported twice."""

    chats: int
    json_mb: float
    markdown_mb: float
    first: Run
    again: Run

    @property
    def cpu_seconds_per_mb(self) -> float:
        """The cost of the first import."""
        return self.first.cpu_seconds / self.json_mb

    @property
    def passes(self) -> bool:
        """Whether every chat was added once, within the memory limit."""
        return (
            self.first.added == self.chats
            and self.again.added == 0
            and self.again.unchanged == self.chats
            and max(self.first.peak_mb, self.again.peak_mb) < MEMORY_LIMIT_MB
        )


def main() -> int:
    """Print the figures, and return 1 if they miss a limit."""
    parser = argparse.ArgumentParser(prog="python3 verify imports", description=__doc__)
    parser.add_argument(
        "--chats", type=int, default=5_000, help="in the larger export; the smaller has a tenth"
    )
    parser.add_argument("--chat-bytes", type=int, default=100_000)
    arguments = parser.parse_args()

    print("chats | JSON MB | Markdown MB | run | seconds | CPU seconds | CPU ms/MB | peak MB")
    small = _measure(arguments.chats // 10, arguments.chat_bytes)
    _print_rows(small)
    large = _measure(arguments.chats, arguments.chat_bytes)
    _print_rows(large)

    slowdown = large.cpu_seconds_per_mb / small.cpu_seconds_per_mb
    both_pass = small.passes and large.passes
    print(f"At ten times the size, a megabyte takes {slowdown:.2f} x the CPU time (limit {SLOWDOWN_LIMIT}).")
    print(f"Every chat added once, in under {MEMORY_LIMIT_MB} MB: {'yes' if both_pass else 'NO'}.")
    return 0 if both_pass and slowdown <= SLOWDOWN_LIMIT else 1


def _measure(chats: int, chat_bytes: int) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        archive = home / "export.zip"
        json_bytes = export.write(archive, chats, chat_bytes)
        first = _run_import(archive, home)
        again = _run_import(archive, home)
        markdown_bytes = sum(
            file.stat().st_size for file in home.glob(".agents/memory/conversations/**/*.md")
        )
    return Measurement(
        chats=chats,
        json_mb=json_bytes / _BYTES_IN_MB,
        markdown_mb=markdown_bytes / _BYTES_IN_MB,
        first=first,
        again=again,
    )


def _run_import(archive: Path, home: Path) -> Run:
    started = time.monotonic()
    process = capped.run(home, ("import", str(archive)), CAPS)
    seconds = time.monotonic() - started
    result = json.loads(process.output or "{}")
    if process.code or result["skipped"]:
        sys.exit(f"The import failed with exit code {process.code}: {process.output:.1000}")
    return Run(
        added=result["added"],
        unchanged=result["unchanged"],
        seconds=seconds,
        cpu_seconds=process.cpu_seconds,
        peak_mb=process.peak_megabytes,
    )


def _print_rows(measurement: Measurement) -> None:
    sizes = f"{measurement.chats} | {measurement.json_mb:.0f} | {measurement.markdown_mb:.0f}"
    for name, run in (("first", measurement.first), ("again", measurement.again)):
        cpu_ms_per_mb = 1000 * run.cpu_seconds / measurement.json_mb
        costs = f"{run.seconds:.0f} | {run.cpu_seconds:.0f} | {cpu_ms_per_mb:.0f} | {run.peak_mb:.0f}"
        print(f"{sizes} | {name} | {costs}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
