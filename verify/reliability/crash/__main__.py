"""Kills every kind of write at random moments, fills the disk, and cuts files short. Linux only."""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from verify.reliability.crash import cases, faults
from verify.reliability.crash.trials import Trial
from verify.reliability.soak.machines import Machine, default_model, described

Fault = Callable[[Trial, random.Random], str]

_WITH_MODEL = ("index", "search")
_JOURNALLED = ("capture", "save", "move", "review accept", "import", "project rename")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify crash", description=__doc__)
    parser.add_argument("--kills", type=int, default=1050, help="the other faults are in proportion")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--case", action="append", choices=cases.CASES, metavar="NAME", help="only this one")
    options = parser.parse_args()
    chance, endings, failures = random.Random(options.seed), Counter[tuple[str, str]](), 0
    os.environ["VISUAL"] = cases.EDITOR
    with tempfile.TemporaryDirectory(prefix="crash-") as top:
        trial_of = _trials(Path(top).resolve())
        for fault, name in _schedule(options.kills, options.case or list(cases.CASES), chance):
            try:
                (trial := trial_of(name)).reset()
                ending = fault(trial, chance)
            except Exception as error:
                ending, failures = "FAILED", failures + 1
                print(f"{fault.__name__} of `{name}`: {described(error)}", flush=True)
            endings[fault.__name__.replace("_", " "), ending] += 1
            if endings.total() % 100 == 0:
                print(f"{endings.total():,} trials so far", file=sys.stderr, flush=True)
    for (fault_name, ending), count in sorted(endings.items()):
        print(f"{count:6,}  {fault_name}: {ending}")
    print(f"{failures} failures." if failures else "No failure.")
    return int(bool(failures))


def _trials(top: Path) -> Callable[[str], Trial]:
    machine, model = Machine(top / "now" / "home", "none"), default_model()
    machine.scope("shop")
    names = cases.furnish(machine)
    furnished = shutil.copytree(top / "now", top / "furnished", symlinks=True)

    @cache
    def trial_of(name: str) -> Trial:
        own = machine._replace(model=model) if name in _WITH_MODEL else machine
        return Trial(own, cases.CASES[name], names, furnished, Path(tempfile.mkdtemp(dir=top), "start"))

    return trial_of


def _schedule(kills: int, names: list[str], chance: random.Random) -> list[tuple[Fault, str]]:
    """Sync and forget have many more steps than any other write, and get more turns."""
    turns = [name for name in names for _ in range(4 if name.startswith(("sync", "forget")) else 1)]
    chance.shuffle(turns)
    few = kills // 100 + 1
    plan: list[tuple[Fault, int, list[str]]] = [
        (faults.kill, kills - kills // 2, turns),
        (faults.kill_with_server, kills // 2, turns),
        (faults.full_disk, kills // 6, turns),
        (faults.read_only, min(len(names), kills // 10), list(dict.fromkeys(turns))),
        (faults.short_journal, few, [name for name in _JOURNALLED if name in names]),
        (faults.short_git_index, few, [name for name in _JOURNALLED if name in names]),
        (faults.short_search_index, few, [name for name in _WITH_MODEL if name in names]),
        (faults.short_model, few, [name for name in _WITH_MODEL if name in names]),
    ]
    trials = [(fault, name) for fault, count, among in plan for name in islice(cycle(among), count)]
    return chance.sample(trials, len(trials))


if __name__ == "__main__":
    sys.exit(main())
