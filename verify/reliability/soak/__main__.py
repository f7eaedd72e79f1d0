"""Several processes write, search, edit by hand, review, sync and forget, checked against a model."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from verify.harness import timing
from verify.harness.homes import fetch_test_model
from verify.reliability.soak import memory, run
from verify.reliability.soak.worker import Outcome

STEPS_A_MINUTE = 180
ENTRIES = 100
# Enough for a worker to try each action, and then to measure its memory in tenths.
FEWEST_STEPS = 60


def main() -> int:
    """Run the workers, and return 1 if anything differs from their models or memory grows."""
    parser = argparse.ArgumentParser(prog="python3 verify soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pace", type=int, default=STEPS_A_MINUTE, help="steps a minute, of all workers")
    parser.add_argument("--entries", type=int, default=ENTRIES, help="active entries of each worker")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.entries < 1:
        parser.error("--entries must be at least 1")
    steps = max(FEWEST_STEPS, round(options.minutes * options.pace / run.WORKERS))
    top = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"Working in {top}", flush=True)

    started = time.monotonic()
    outcomes, failures = run.soak(
        top, fetch_test_model(), options.seed, steps, options.minutes * 60, options.entries
    )
    _print_work(outcomes, time.monotonic() - started)
    failures += judge_memory(outcomes)
    if failures:
        print(*failures, f"{len(failures)} failures. The vaults are kept.", sep="\n")
        return 1
    print("No failure.")
    shutil.rmtree(top)
    return 0


def judge_memory(outcomes: list[Outcome]) -> list[str]:
    """Print each process's memory, and return a failure for each that grew too much."""
    print("Resident memory, as the median of the second and of the last tenth of the run:")
    processes = {name: samples for outcome in outcomes for name, samples in outcome.memory.items()}
    failures = []
    for name, samples in processes.items():
        growth = memory.growth_of(samples)
        print(f"  {name}: {growth.early:.0f} MB, {growth.late:.0f} MB, {growth.share:+.1%}")
        if growth.is_leak:
            failures.append(f"The memory of {name} grew by {growth.share:.0%}.")
    return failures


def _print_work(outcomes: list[Outcome], seconds: float) -> None:
    operations = sum((outcome.operations for outcome in outcomes), Counter[str]())
    served = sum(outcome.served for outcome in outcomes)
    cores = timing.total_seconds() / seconds
    print(
        f"{operations.total():,} operations in {seconds / 60:.1f} minutes, on {cores:.2f} cores; "
        f"{served:,} through a resident process"
    )
    print(", ".join(f"{name} {count:,}" for name, count in operations.most_common()))


if __name__ == "__main__":
    sys.exit(main())
