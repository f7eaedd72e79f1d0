"""Gives each stated limit input far above it, and each main command ten times its usual work."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from verify.reliability.limits import capped, growth, refusals
from verify.reliability.limits.capped import Caps, Ran

# Ten, and room for the noise of one run and for sorting.
MOST_RATIO = 13
GROWTH_CAPS = Caps(megabytes=1_000, cpu_seconds=300)


def refused(names: list[str]) -> bool:
    print(f"Refusals, under {refusals.CAPS.megabytes} MB and {refusals.CAPS.cpu_seconds} s of CPU")
    is_sound = True
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            ran = refusals.CASES[name].run(Path(folder))
        fault = refusals.CASES[name].fault(ran)
        print(f"  {name:<28}{ran.cpu_seconds:6.1f} s", f" FAILED with {fault}" * bool(fault), flush=True)
        is_sound &= not fault
    return is_sound


def measured(dimension: growth.Dimension, size: int, model: str) -> Iterator[Ran]:
    with tempfile.TemporaryDirectory() as folder:
        dimension.build(Path(folder), size, growth.Prose())
        for arguments in dimension.commands.values():
            yield capped.run(Path(folder), arguments, GROWTH_CAPS, model=model)


def grows_with_the_work(name: str, scale: int, model: str) -> bool:
    dimension, is_sound = growth.DIMENSIONS[name], True
    sizes = (dimension.usual * scale, dimension.usual * scale * 10)
    print(f"{sizes[0]:,} and {sizes[1]:,} {name}: CPU seconds, and their ratio")
    runs = (measured(dimension, size, model) for size in sizes)
    for command, usual, large in zip(dimension.commands, *runs, strict=True):
        ratio = large.cpu_seconds / usual.cpu_seconds
        faults = [
            f"exit {r.code}: {r.output[:400]}" for r in (usual, large) if '"ok": true' not in r.output[:20]
        ]
        faults += [f"a ratio over {MOST_RATIO}"] * (ratio > MOST_RATIO)
        figures = f"{usual.cpu_seconds:6.2f}{large.cpu_seconds:7.2f}{ratio:6.1f}"
        print(f"  {command:<22}{figures}", *(f" FAILED with {fault}" for fault in faults[:1]), flush=True)
        is_sound &= not faults
    return is_sound


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 verify limits", description=__doc__)
    parser.add_argument(
        "only", nargs="*", help="`refusals`, `growth`, or part of the name of a case or a size"
    )
    parser.add_argument("--scale", type=int, default=1, help="multiply both sizes by this")
    parser.add_argument("--model", default="none", help="an embedding model's folder; by default, keywords")
    options = parser.parse_args()
    cases, dimensions = (
        [name for name in names if any(word == group or word in name for word in options.only or [group])]
        for group, names in (("refusals", refusals.CASES), ("growth", growth.DIMENSIONS))
    )
    if not cases and not dimensions:
        parser.error(f"nothing is named {options.only[0]!r}")
    results = [refused(cases)] if cases else []
    results += [grows_with_the_work(name, options.scale, options.model) for name in dimensions]
    print("Every limit holds." if all(results) else "A limit does not hold.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
