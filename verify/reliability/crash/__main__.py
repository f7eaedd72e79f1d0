"""Kills every kind of write at random moments, fills the disk, and cuts files or the power. Linux only."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path

from verify.harness.homes import fetch_test_model
from verify.reliability.crash import cases, faults, power
from verify.reliability.crash.trials import Trial
from verify.reliability.machines import MEMORY, Answer, Machine, describe

Fault = Callable[[Trial, random.Random], str]
# How many trials of each fault ended in each way.
Endings = Counter[tuple[str, str]]

_FAILED = "FAILED"
_WITH_MODEL = ("index", "search")
_JOURNALLED = ("capture", "save", "move", "review accept", "import", "project rename")
# These have many more steps than any other write, and get more turns.
_LONG_WRITES = ("sync", "forget")
_TURNS_OF_A_LONG_WRITE = 4
_TRIALS_BETWEEN_REPORTS = 100


def main() -> int:
    """Run the trials, print how they ended, and return 1 if any failed."""
    parser = argparse.ArgumentParser(prog="python3 verify crash", description=__doc__)
    parser.add_argument("--kills", type=int, default=1050, help="the other faults are in proportion")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--case", action="append", choices=cases.CASES, metavar="NAME", help="only this one")
    parser.add_argument("--power", action="store_true", help="simulate power cuts instead; needs strace")
    parser.add_argument("--cuts", type=int, help="with --power: at most this many before each answer")
    parser.add_argument("--program", help="with --power: another `memory`, such as an earlier release's")
    options = parser.parse_args()
    if options.power and not shutil.which("strace"):
        parser.error("--power needs strace. Install it with your system's package manager.")
    chance = random.Random(options.seed)
    names = options.case or list(cases.CASES)
    os.environ["VISUAL"] = cases.EDITOR
    with tempfile.TemporaryDirectory(prefix="crash-") as folder:
        top = Path(folder).resolve()
        trial_of = _prepare_trials(top, _make_machine(top / "now" / "home", options.program))
        if options.power:
            program = [options.program] if options.program else MEMORY
            endings = _cut_power(trial_of, names, program, options.cuts, chance)
        else:
            endings = _inject_faults(trial_of, _schedule(options.kills, names, chance), chance)
    for (fault_name, ending), count in sorted(endings.items()):
        print(f"{count:6,}  {fault_name}: {ending}")
    failures = sum(count for (_, ending), count in endings.items() if ending == _FAILED)
    print(f"{failures} failures." if failures else "No failure.")
    return int(bool(failures))


def _inject_faults(
    trial_of: Callable[[str], Trial], schedule: list[tuple[Fault, str]], chance: random.Random
) -> Endings:
    """Run each case of the schedule under its fault, and count the endings."""
    endings = Endings()
    for fault, name in schedule:
        try:
            trial = trial_of(name)
            trial.reset()
            ending = fault(trial, chance)
        except Exception as error:
            ending = _FAILED
            print(f"{fault.__name__} of `{name}`: {describe(error)}", flush=True)
        endings[fault.__name__.replace("_", " "), ending] += 1
        if endings.total() % _TRIALS_BETWEEN_REPORTS == 0:
            print(f"{endings.total():,} trials so far", file=sys.stderr, flush=True)
    return endings


def _cut_power(
    trial_of: Callable[[str], Trial],
    names: list[str],
    program: Sequence[str],
    most: int | None,
    chance: random.Random,
) -> Endings:
    """Check each case's cuts after the answer, and those before it: all, or a sample of `most`."""
    endings = Endings()
    for name in names:
        try:
            cuts = power.find_cuts(trial_of(name), program)
        except Exception as error:
            endings["tracing", _FAILED] += 1
            print(f"`{name}`: {describe(error)}", flush=True)
            continue
        early = [cut for cut in cuts if not cut.answer]
        if most is not None and most < len(early):
            early = chance.sample(early, most)
        late = [cut for cut in cuts if cut.answer]
        for cut in early + late:
            ending = "whole"
            try:
                power.check(trial_of(name), cut)
            except Exception as error:
                ending = _FAILED
                print(f"`{name}`, {cut.moment}, {cut.loss.value}: {describe(error)}", flush=True)
            when = "after" if cut.answer else "before"
            endings[f"power cut {when} the answer", ending] += 1
        print(f"{endings.total():,} trials so far, up to `{name}`", file=sys.stderr, flush=True)
    return endings


def _make_machine(home: Path, program: str | None) -> Machine:
    """Return a machine that runs this checkout's commands, or else all of them through `program`."""
    if program is None:
        return Machine(home, "none")

    command = [program]

    class OtherRelease(Machine):
        def spawn(self, *words: str) -> Answer:
            done = subprocess.run([*command, *words, "--json"], env=self.environment, capture_output=True)
            return dict(json.loads(done.stdout))

        def call(self, *words: str, served: bool = False) -> Answer:
            return self.spawn(*words)

    return OtherRelease(home, "none")


def _prepare_trials(top: Path, machine: Machine) -> Callable[[str], Trial]:
    """Set the machine up, and return a function that makes a case's trial when it is first needed."""
    model = fetch_test_model()
    machine.scope("shop")
    names = cases.set_up(machine)
    template = shutil.copytree(top / "now", top / "template", symlinks=True)

    @cache
    def trial_of(name: str) -> Trial:
        own = machine._replace(model=model) if name in _WITH_MODEL else machine
        return Trial(own, cases.CASES[name], names, template, Path(tempfile.mkdtemp(dir=top), "start"))

    return trial_of


def _schedule(kills: int, names: list[str], chance: random.Random) -> list[tuple[Fault, str]]:
    """Return the trials in a random order, each a fault and the name of a case."""
    turns = []
    for name in names:
        count = _TURNS_OF_A_LONG_WRITE if name.startswith(_LONG_WRITES) else 1
        turns += [name for _ in range(count)]
    chance.shuffle(turns)
    journalled = [name for name in _JOURNALLED if name in names]
    with_model = [name for name in _WITH_MODEL if name in names]
    few = kills // 100 + 1
    # Each fault, how many trials it gets, and the cases that take turns at them.
    plan: list[tuple[Fault, int, list[str]]] = [
        (faults.kill, kills - kills // 2, turns),
        (faults.kill_with_server, kills // 2, turns),
        (faults.full_disk, kills // 6, turns),
        (faults.read_only, min(len(names), kills // 10), list(dict.fromkeys(turns))),
        (faults.short_journal, few, journalled),
        (faults.short_git_index, few, journalled),
        (faults.short_search_index, few, with_model),
        (faults.short_model, few, with_model),
    ]
    trials = [(fault, name) for fault, count, among in plan for name in islice(cycle(among), count)]
    return chance.sample(trials, len(trials))


if __name__ == "__main__":
    sys.exit(main())
