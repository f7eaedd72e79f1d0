"""Gives each stated limit input far above it, and each main command ten times its usual work."""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from verify.reliability.limits import capped, growth, refusals
from verify.reliability.limits.capped import Caps, Ran
from verify.reliability.limits.contents import Prose

GROWTH = 10
# Ten, and room for the noise of one run and for sorting.
MOST_RATIO = 13
GROWTH_CAPS = Caps(megabytes=1_000, cpu_seconds=300)


def main() -> int:
    """Run the chosen checks, and return 1 if a limit does not hold."""
    parser = argparse.ArgumentParser(prog="python3 verify limits", description=__doc__)
    add = parser.add_argument
    add("only", nargs="*", help="`refusals`, `growth`, or part of the name of a case or a size")
    add("--scale", type=int, default=1, help="multiply both sizes by this")
    add("--model", default="none", help="an embedding model's folder; by default, keywords")
    options = parser.parse_args()
    cases = _select(refusals.CASES, "refusals", options.only)
    dimensions = _select(growth.DIMENSIONS, "growth", options.only)
    if not cases and not dimensions:
        parser.error(f"nothing is named {options.only[0]!r}")

    if cases:
        print(f"Refusals, under {refusals.CAPS.megabytes} MB and {refusals.CAPS.cpu_seconds} s of CPU")
    outcomes = [_check_refusal(name) for name in cases]
    for name in dimensions:
        outcomes += _check_growth(name, options.scale, options.model)
    if not all(outcomes):
        print("A limit does not hold.")
        return 1
    print("Every limit holds.")
    return 0


def _select(names: Iterable[str], group: str, words: list[str]) -> list[str]:
    """Return the names that hold one of the words; all of them if there is none, or one is `group`."""
    if not words or group in words:
        return list(names)
    return [name for name in names if any(word in name for word in words)]


def _check_refusal(name: str) -> bool:
    case = refusals.CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        ran = case.run(Path(folder))
    return _report(f"{name:<28}{ran.cpu_seconds:6.1f} s", case.fault(ran))


def _check_growth(name: str, scale: int, model: str) -> Iterator[bool]:
    """Print each command's cost at two sizes, and yield whether it grows no faster than the work."""
    dimension = growth.DIMENSIONS[name]
    size = dimension.usual * scale
    print(f"{size:,} and {size * GROWTH:,} {name}: CPU seconds, and their ratio")
    usual_runs = _run_commands(dimension, size, model)
    large_runs = _run_commands(dimension, size * GROWTH, model)
    for command, usual, large in zip(dimension.commands, usual_runs, large_runs, strict=True):
        ratio = large.cpu_seconds / usual.cpu_seconds
        fault = _describe_failure(usual) or _describe_failure(large)
        if not fault and ratio > MOST_RATIO:
            fault = f"a ratio over {MOST_RATIO}"
        yield _report(f"{command:<22}{usual.cpu_seconds:6.2f}{large.cpu_seconds:7.2f}{ratio:6.1f}", fault)


def _run_commands(dimension: growth.Dimension, size: int, model: str) -> Iterator[Ran]:
    with tempfile.TemporaryDirectory() as folder:
        dimension.build(Path(folder), size, Prose())
        for arguments in dimension.commands.values():
            yield capped.run(Path(folder), arguments, GROWTH_CAPS, model=model)


def _describe_failure(ran: Ran) -> str | None:
    if ran.output.startswith('{"ok": true'):
        return None
    return f"exit {ran.code}: {ran.output[: capped.SHOWN_CHARS]}"


def _report(figures: str, fault: str | None) -> bool:
    """Print a row, and return whether it has no fault."""
    if fault:
        figures += f"  FAILED with {fault}"
    print(f"  {figures}", flush=True)
    return not fault


if __name__ == "__main__":
    sys.exit(main())
