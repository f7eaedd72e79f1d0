"""Several processes write, search, edit by hand, review, sync and forget, checked against a model."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from verify.reliability.soak import run
from verify.reliability.soak.machines import default_model

STEPS_A_MINUTE = 180
MOST_GROWTH = 1.15


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pace", type=int, default=STEPS_A_MINUTE, help="steps a minute, of all workers")
    parser.add_argument("--seed", type=int, default=1)
    options, top, started = parser.parse_args(), Path(tempfile.mkdtemp(prefix="soak-")), time.monotonic()
    steps = max(10, round(options.minutes * options.pace / run.WORKERS))
    print(f"Working in {top}", flush=True)
    outcomes, failures = run.soak(top, default_model(), options.seed, steps, options.minutes * 60)
    operations = sum((outcome.operations for outcome in outcomes), Counter[str]())
    seconds = time.monotonic() - started
    cores = sum(os.times()[:4]) / seconds
    print(
        f"{operations.total():,} operations in {seconds / 60:.1f} minutes, on {cores:.2f} "
        f"cores; {sum(outcome.served for outcome in outcomes):,} through a resident process"
    )
    print(", ".join(f"{name} {count:,}" for name, count in operations.most_common()))
    print("Resident memory, as the median of the second and of the last tenth of the run:")
    for name, samples in {k: v for outcome in outcomes for k, v in outcome.memory.items()}.items():
        tenth = len(samples) // 10
        early, late = statistics.median(samples[tenth : 2 * tenth]), statistics.median(samples[-tenth:])
        print(f"  {name}: {early:.0f} MB, {late:.0f} MB")
        failures += [f"The memory of {name} grew by {late / early - 1:.0%}."] * (late > MOST_GROWTH * early)
    print(
        *failures, f"{len(failures)} failures. The vaults are kept." if failures else "No failure.", sep="\n"
    )
    if not failures:
        shutil.rmtree(top)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
