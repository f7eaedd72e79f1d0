"""Measures what erasing the oldest entry of a long history costs, against `git gc` on the same vault."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

MARKER = "zanzibarite"
MOST_TIMES_GC = 15
MOST_EXTRA_BYTES = 500_000_000


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify erasure", description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    parser.add_argument("--layout", choices=("folders", "flat"), help="only one of the two vaults")
    options, met = parser.parse_args(), True
    for layout in [options.layout] if options.layout else ["folders", "flat"]:
        with tempfile.TemporaryDirectory() as home:
            vault = Path(home, ".agents", "memory")
            build(vault, options.commits, 250 if layout == "folders" else options.commits)
            size, collecting = disk_use(vault), time_gc(vault)
            seconds, extra = erase(Path(home), vault)
        times = seconds / collecting
        print(
            f"{layout}: {options.commits:,} commits, {size / 1e6:.0f} MB; git gc {collecting:.1f} s, "
            f"forget {seconds:.1f} s ({times:.1f} x), at most {extra / 1e6:.0f} MB of extra disk"
        )
        met &= times <= MOST_TIMES_GC if layout == "folders" else extra < MOST_EXTRA_BYTES
    print("The targets are met." if met else "A target is missed.")
    return int(not met)


def build(vault: Path, commits: int, per_folder: int) -> None:
    """One new lesson a commit, packed as a vault in use is."""
    git(vault.parents[1], "init", "-q", "-b", "main", str(vault))
    stream = []
    for number in range(commits):
        topic = f"topic {number}" if number else MARKER
        name = f"{number * 7919 % commits}-a-lesson-on-{topic.replace(' ', '-')}"
        path = f"projects/p{number // per_folder}/{name}.md"
        text = (
            f"---\nid: a{number:09}\nkind: lesson\n---\n# A lesson on {topic}\n\n## Premise\nThe project has "
            f"{topic}.\n\n## Guidance\nRun the checks for {topic}.\n\n## Why\nIt failed {number} times.\n"
        )
        message = f"capture: A lesson on {topic}\n\nSource: cli\nApproved: in the client\nPath: {path}\n"
        stream.append(
            "commit refs/heads/main\n"
            f"committer Agent Memory <memory@localhost> {1_700_000_000 + number} +0000\n"
            f"data {len(message)}\n{message}M 644 inline {path}\ndata {len(text)}\n{text}"
            + "M 644 inline vault.yaml\ndata 10\nformat: 1\n"
            * (not number)
        )
    git(vault, "fast-import", "--quiet", stream="".join(stream))
    git(vault, "reset", "-q", "--hard")
    git(vault, "gc", "-q")


def time_gc(vault: Path) -> float:
    """The median of three. The vault is packed already, so this is `git gc` at its quickest."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        git(vault, "gc", "-q")
        times.append(time.perf_counter() - started)
    return sorted(times)[1]


def erase(home: Path, vault: Path) -> tuple[float, int]:
    """The whole command, from start-up to the receipt, and the most that the vault grew meanwhile."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "AGENT_MEMORY_"))
    }
    command = [sys.executable, "-m", "vault_tools", "forget", MARKER, "--json"]
    environment = kept | {"HOME": str(home), "USERPROFILE": str(home), "AGENT_MEMORY_MODEL": "none"}
    plan = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)[
        "plan"
    ]
    before, started = disk_use(vault / ".git"), time.perf_counter()
    peak = before
    with subprocess.Popen(
        [*command, "--yes", "--plan", plan], env=environment, stdout=subprocess.PIPE
    ) as child:
        while child.poll() is None:
            peak = max(peak, disk_use(vault / ".git") + unnamed_bytes(child.pid))
            time.sleep(0.05)
        seconds, result = time.perf_counter() - started, json.loads(child.communicate()[0])
    if not result.get("receipt") or git(vault, "log", "--all", "--oneline", f"--grep={MARKER}"):
        raise SystemExit(f"The erasure failed: {result}")
    return seconds, peak - before


def disk_use(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += -(-os.lstat(os.path.join(parent, name)).st_size // 4096) * 4096
    return total


def unnamed_bytes(pid: int) -> int:
    """Open files without a name, such as a pack that is being written. Only Linux lists them."""
    with suppress(OSError):
        files = [link.stat() for link in Path(f"/proc/{pid}/fd").iterdir()]
        return sum(file.st_size for file in files if not file.st_nlink)
    return 0


def git(folder: Path, *arguments: str, stream: str = "") -> str:
    command = ["git", "-C", str(folder), *arguments]
    return subprocess.run(command, input=stream.encode(), capture_output=True, check=True).stdout.decode()


if __name__ == "__main__":
    sys.exit(main())
