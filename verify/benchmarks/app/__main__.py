"""Times the app's first screen against a cold `memory search`. Exits 1 if it takes over 3 times as long."""

import argparse
import os
import statistics
import sys
import time
from pathlib import Path

from vault_tools import Memory
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Proposal
from verify.benchmarks.app.terminal import Terminal
from verify.benchmarks.bench import datasets, vaults
from verify.harness.homes import keep_bytecode_in, temporary_home
from verify.harness.timing import Spent

_TARGET_RATIO = 3
# The place of a process's user time among the fields of /proc/PID/stat that follow its name.
_USER_TIME_FIELD = 11


def main() -> int:
    """Fill a temporary vault, and time each command in turn."""
    parser = argparse.ArgumentParser("python3 verify app", description=__doc__)
    parser.add_argument("--model", help="as for `memory model fetch`; without it, the default")
    parser.add_argument("--entries", type=int, default=10_000, metavar="N")
    parser.add_argument("--candidates", type=int, default=600, metavar="N")
    parser.add_argument("--rounds", type=int, default=9, metavar="N")
    options = parser.parse_args()
    if sys.platform != "linux" or min(options.entries, options.candidates, options.rounds) < 1:
        parser.error("it needs Linux, and at least one entry, candidate and round")
    with temporary_home(model=None) as home:
        keep_bytecode_in(home / "compiled")
        Memory().model_fetch(options.model)
        _fill_vault(home, options.entries, options.candidates)
        # Each command, and a text that shows only once its results do.
        commands = {
            ("search", "install dependencies", "--all"): "revision",
            ("review",): "a accept",
            ("browse",): "p pin",
        }
        rounds = []
        for _ in range(1 + options.rounds):
            rounds.append([_time(arguments, awaited) for arguments, awaited in commands.items()])
    # The first round builds the index, and is not counted.
    medians = [_median(timings) for timings in zip(*rounds[1:], strict=True)]
    search = medians[0]
    print("| Command | Wall | Ratio | CPU | Ratio |\n| --- | --- | --- | --- | --- |")
    for arguments, (wall, cpu) in zip(commands, medians, strict=True):
        ratios = f"{wall:.2f} s | {wall / search.clock:.1f} | {cpu:.2f} s | {cpu / search.processor:.1f}"
        print(f"| `memory {arguments[0]}` | {ratios} |")
    return int(any(timing.processor > _TARGET_RATIO * search.processor for timing in medians))


def _fill_vault(home: Path, entries: int, waiting: int) -> None:
    memory = Memory(pwd=home, slug=vaults.SLUG)
    memory.remember("Deploys happen on Tuesdays.")
    root = home / ".agents" / "memory"
    lessons = vaults.Prose([datasets.LESSONS]).lessons(entries + waiting)
    vaults.write(root, lessons[:entries])
    memory.commit()
    (root / "inbox").mkdir(exist_ok=True)
    for lesson in lessons[entries:]:
        target = f"projects/{vaults.SLUG}/{lesson.id}.md"
        candidate, data = candidates.make(
            documents.parse(target, lesson.text.encode()), Proposal("add", target)
        )
        (root / candidate.file.path).write_bytes(data)


def _time(arguments: tuple[str, ...], awaited: str) -> Spent:
    """Run a command, and return the time until `awaited` was on the screen."""
    started = time.perf_counter()
    with Terminal(*arguments) as terminal:
        terminal.wait_for(awaited)
        return Spent(time.perf_counter() - started, _cpu_seconds(terminal.process.pid))


def _cpu_seconds(pid: int) -> float:
    """Return the user and system time of all of a process's threads so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    ticks = int(fields[_USER_TIME_FIELD]) + int(fields[_USER_TIME_FIELD + 1])
    return ticks / os.sysconf("SC_CLK_TCK")


def _median(timings: tuple[Spent, ...]) -> Spent:
    return Spent(
        clock=statistics.median(timing.clock for timing in timings),
        processor=statistics.median(timing.processor for timing in timings),
    )


if __name__ == "__main__":
    sys.exit(main())
