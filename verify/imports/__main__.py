"""Imports a generated ChatGPT export at two sizes, and compares peak memory and time for each megabyte."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from verify.imports import export

MEMORY_LIMIT_MB = 500
SLOWDOWN_LIMIT = 1.5


class Run(NamedTuple):
    added: int
    unchanged: int
    seconds: float
    cpu_seconds: float
    peak_mb: float


def imported(archive: Path, home: Path) -> Run:
    """In a process of its own, whose figures include those of any program that it starts."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "AGENT_MEMORY_"))}
    command = [sys.executable, "-m", "vault_tools", "import", str(archive), "--json"]
    started = time.monotonic()
    with subprocess.Popen(
        [*command, "--pwd", str(home), "--slug", "bench"],
        env={**environment, "HOME": str(home)},
        stdout=subprocess.PIPE,
    ) as process:
        result = json.loads(process.stdout.read() if process.stdout else b"")
        usage = os.wait4(process.pid, 0)[2]
    if not result["ok"] or result["skipped"]:
        sys.exit(f"The import failed: {result.get('error') or result['skipped'][:3]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    cpu = usage.ru_utime + usage.ru_stime
    return Run(result["added"], result["unchanged"], time.monotonic() - started, cpu, peak)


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
