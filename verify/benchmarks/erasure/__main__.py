"""Measures what erasing the oldest entry of a long history costs, against `git gc` on the same vault."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from verify.harness.homes import environment_for

MARKER = "zanzibarite"
# The targets: of time for a vault in folders, and of disk for a flat one, whose trees are the largest.
MOST_TIMES_GC = 15
MOST_EXTRA_BYTES = 500_000_000

LAYOUTS = ("folders", "flat")
LESSONS_PER_FOLDER = 250
# Multiplying by a prime scatters the names, so that new files do not always come last in their tree.
SCATTER = 7919
FIRST_COMMIT_TIME = 1_700_000_000
GC_RUNS = 3
POLL_SECONDS = 0.05
BLOCK_BYTES = 4096


class Cost(NamedTuple):
    """How long an erasure took, and the most that the vault grew meanwhile."""

    seconds: float
    extra_bytes: int


def main() -> int:
    """Measure each layout, and return 1 if a target is missed."""
    parser = argparse.ArgumentParser(prog="python3 verify erasure", description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--layout", choices=LAYOUTS, help="only one of the two vaults")
    options = parser.parse_args()
    layouts = [options.layout] if options.layout else LAYOUTS
    met = [measure(layout, options.commits) for layout in layouts]
    if not all(met):
        print("A target is missed.")
        return 1
    print("The targets are met.")
    return 0


def measure(layout: str, commits: int) -> bool:
    """Print the figures of one layout, and return whether it meets its target."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        vault = home / ".agents" / "memory"
        git(home, "init", "-q", "-b", "main", str(vault))
        fill(vault, commits, per_folder=LESSONS_PER_FOLDER if layout == "folders" else commits)
        size = disk_use(vault)
        gc_seconds = time_gc(vault)
        cost = erase(home, vault)
    times_gc = cost.seconds / gc_seconds
    print(
        f"{layout}: {commits:,} commits, {size / 1e6:.0f} MB; git gc {gc_seconds:.1f} s, "
        f"forget {cost.seconds:.1f} s ({times_gc:.1f} x), "
        f"at most {cost.extra_bytes / 1e6:.0f} MB of extra disk"
    )
    if layout == "folders":
        return times_gc <= MOST_TIMES_GC
    return cost.extra_bytes < MOST_EXTRA_BYTES


def fill(vault: Path, commits: int, per_folder: int) -> None:
    """Commit one new lesson at a time, and pack the repository as one in use is."""
    stream = "".join(lesson_commit(number, commits, per_folder) for number in range(commits))
    git(vault, "fast-import", "--quiet", stream=stream)
    git(vault, "reset", "-q", "--hard")
    git(vault, "gc", "-q")


def lesson_commit(number: int, commits: int, per_folder: int) -> str:
    """Return one commit as `git fast-import` reads it. The first has the marker and the vault's settings."""
    topic = f"topic {number}" if number else MARKER
    name = f"{number * SCATTER % commits}-a-lesson-on-{topic.replace(' ', '-')}"
    path = f"projects/p{number // per_folder}/{name}.md"
    text = (
        f"---\nid: a{number:09}\nkind: lesson\n---\n# A lesson on {topic}\n\n## Premise\nThe project has "
        f"{topic}.\n\n## Guidance\nRun the checks for {topic}.\n\n## Why\nIt failed {number} times.\n"
    )
    message = f"capture: A lesson on {topic}\n\nSource: cli\nApproved: in the client\nPath: {path}\n"
    commit = (
        "commit refs/heads/main\n"
        f"committer Agent Memory <memory@localhost> {FIRST_COMMIT_TIME + number} +0000\n"
        f"data {len(message)}\n{message}"
        f"M 644 inline {path}\ndata {len(text)}\n{text}"
    )
    if number == 0:
        commit += "M 644 inline vault.yaml\ndata 10\nformat: 1\n"
    return commit


def time_gc(vault: Path) -> float:
    """Return the median time of `git gc`. The vault is packed already, so this is gc at its quickest."""
    times = []
    for _ in range(GC_RUNS):
        started = time.perf_counter()
        git(vault, "gc", "-q")
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def erase(home: Path, vault: Path) -> Cost:
    """Preview and erase the marker. Return the cost of the second command, from start-up to the receipt."""
    environment = environment_for(home)
    command = [sys.executable, "-m", "vault_tools", "forget", MARKER, "--json"]
    preview = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
    command += ["--yes", "--plan", preview["plan"]]
    before = disk_use(vault / ".git")
    peak = before
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            peak = max(peak, disk_use(vault / ".git") + unnamed_bytes(child.pid))
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
        output, _ = child.communicate()
    result = json.loads(output)
    if not result.get("receipt") or git(vault, "log", "--all", "--oneline", f"--grep={MARKER}"):
        raise SystemExit(f"The erasure failed: {result}")
    return Cost(seconds=seconds, extra_bytes=peak - before)


def disk_use(folder: Path) -> int:
    """Return the size of the files below a folder, each in whole blocks."""
    blocks = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                blocks += math.ceil(os.lstat(os.path.join(parent, name)).st_size / BLOCK_BYTES)
    return blocks * BLOCK_BYTES


def unnamed_bytes(pid: int) -> int:
    """Return the size of a process's open files that have no name, such as a new Git pack. Linux only."""
    with suppress(OSError):
        files = [link.stat() for link in Path(f"/proc/{pid}/fd").iterdir()]
        return sum(file.st_size for file in files if not file.st_nlink)
    return 0


def git(folder: Path, *arguments: str, stream: str = "") -> str:
    """Run Git in a folder with `stream` as its input, and return its output."""
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=stream.encode(), capture_output=True, check=True).stdout.decode()


if __name__ == "__main__":
    sys.exit(main())
