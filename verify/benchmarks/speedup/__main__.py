"""Times fresh processes of this version beside the first release. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from vault_tools.models.store import ModelStore
from verify.benchmarks.bench import datasets
from verify.benchmarks.bench.datasets import Item
from verify.benchmarks.bench.vaults import Prose
from verify.benchmarks.speedup import comparisons, installs
from verify.benchmarks.speedup.comparisons import Row
from verify.benchmarks.speedup.installs import Home


def main(argv: list[str]) -> int:
    """Print the table of ratios, and return 1 if a ratio of processor time is over its target."""
    parser = argparse.ArgumentParser("python3 verify speedup", description=__doc__)
    add = parser.add_argument
    add("--first", type=Path, metavar="PYTHON", help="the first release's Python, to save installing it")
    add("--model", help="as for `memory model fetch`; without it, the default")
    add("--data", type=Path, metavar="DIR", help="sets to take sentences from, besides the built-in lessons")
    add("--rounds", type=int, default=7, metavar="N", help="how often each short command is timed")
    add("--small", type=int, default=300, metavar="N", help="lessons, for the short commands")
    add("--medium", type=int, default=3_000, metavar="N", help="lessons, for conflicts and curate")
    add("--large", type=int, default=10_000, metavar="N", help="lessons, for the large search")
    options = parser.parse_args(argv)
    if options.rounds < 1:
        parser.error("it needs one round at least")

    is_missed = False
    with tempfile.TemporaryDirectory(prefix="memory-speedup-") as work:
        for row in _measure(options, Path(work).resolve()):
            print(row, flush=True)
            is_missed |= row.is_missed
    return int(is_missed)


def _measure(options: argparse.Namespace, work: Path) -> Iterator[Row]:
    """Yield the rows, each group under its heading. A size of 0 leaves its group out."""
    our_python = Path(sys.executable)
    first_python = (options.first or installs.install_first_release(work / "first-release")).absolute()
    for python in (our_python, first_python):
        installs.compile_package(python)
    models = ModelStore(work / "models")
    model_name = models.fetch(options.model)
    model = models.location(model_name)
    sets = datasets.discover(options.data) if options.data else {}
    prose = Prose([*sets.values(), datasets.LESSONS])
    print(f"Model {model_name}; Python {platform.python_version()}; {os.cpu_count()} cores")

    if options.small:
        lessons = _start_group(prose, options.small)
        ours = Home(work / "ours-small", our_python, model, lessons)
        first = Home(work / "first-small", first_python, model, lessons)
        guidance = lessons[0].text.partition("## Guidance\n")[2].splitlines()[0]
        yield from comparisons.compare_short_commands(ours, first, prose, guidance, options.rounds)
    if options.medium:
        lessons = _start_group(prose, options.medium)
        ours = Home(work / "ours-medium", our_python, model, lessons)
        first = Home(work / "first-medium", first_python, model, lessons)
        yield from comparisons.compare_upkeep(ours, first, options.rounds)
    if options.large:
        ours = Home(work / "ours-large", our_python, model, _start_group(prose, options.large))
        yield comparisons.compare_large_search(ours, options.rounds)


def _start_group(prose: Prose, size: int) -> list[Item]:
    """Print a group's heading, and return its lessons. Each has a trigger."""
    print(f"\n{size:,} lessons\n\n{comparisons.HEADING}", flush=True)
    return [
        lesson._replace(text=lesson.text.replace("\nkind:", f"\nwhen: run:make task-{lesson.id}\nkind:", 1))
        for lesson in prose.lessons(size)
    ]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
