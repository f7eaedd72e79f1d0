"""Cuts the power, in simulation, at each step of a write and just after its answer."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from verify.reliability.crash import simulated_disk, system_calls
from verify.reliability.crash.simulated_disk import SYNCS, Image, Loss, SimulatedDisk
from verify.reliability.crash.system_calls import Call
from verify.reliability.crash.trials import Trial
from verify.reliability.machines import Answer, require

_LOSSES = (Loss.NAMES_AND_BYTES, Loss.BYTES)


class Cut(NamedTuple):
    """The disk after a power cut. `answer` is None if the command had not answered yet."""

    moment: str
    loss: Loss
    image: Image
    answer: Answer | None


def find_cuts(trial: Trial, program: Sequence[str]) -> list[Cut]:
    """Run the trial's command once, and return every different disk that a power cut could have left.

    The remote stands for another machine, and loses nothing.
    """
    home = trial.machine.home
    trial.reset()
    disk = SimulatedDisk(home.parent, at_risk=home)
    trace = system_calls.trace([*program, *trial.words, "--json"], trial.machine.environment)
    answer = json.loads(trace.output)
    require(answer["ok"], f"Under strace, it fails: {answer}")

    cuts: dict[tuple[Image, bool], Cut] = {}

    def cut(moment: str, answer: Answer | None) -> None:
        for loss in _LOSSES:
            image = disk.image(loss)
            cuts.setdefault((image, answer is None), Cut(moment, loss, image, answer))

    for call in trace.calls:
        if call.name in SYNCS:
            cut(f"before syncing {call.text(0).removeprefix(str(home))}", None)
        elif _prints(call, trace.output):
            cut("after the answer", answer)
        disk.apply(call)

    real = SimulatedDisk(home.parent, at_risk=home)
    differing = {path for path, _ in set(disk.image(Loss.NOTHING)) ^ set(real.image(Loss.NOTHING))}
    require(not differing, f"The replayed trace differs from the real disk at {differing}")
    require(any(cut.answer for cut in cuts.values()), "The trace has no answer.")
    return list(cuts.values())


def check(trial: Trial, cut: Cut) -> None:
    """Start the machine again from what the cut left, and require all that must hold after a crash."""
    trial.clear()
    simulated_disk.restore(cut.image)
    trial.check(cut.answer)


def _prints(call: Call, output: bytes) -> bool:
    """Return whether a call writes the command's answer."""
    return (
        call.name == "write" and call.arguments[0].startswith("1<") and call.data(1).strip() == output.strip()
    )
