"""Measures how often each system has the right files among its first five."""

import math
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault.vault import Vault
from verify.benchmarks.bench import datasets, vaults
from verify.benchmarks.bench.systems import System
from verify.harness.reports import format_heading, format_row

# basic-memory takes a minute or more to start on a vault and index a thousand notes.
BASIC_MEMORY_ITEMS = 1_000
_LABELS = {"any": "any", "all": "all", "silent": "nothing for an absent topic"}
# 95% of a normal distribution lies within this many standard deviations.
_Z = 1.96


class Rate(NamedTuple):
    """How many questions went right, of how many."""

    hits: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.hits / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, in percent."""
        misses = self.total - self.hits
        middle = self.hits + _Z**2 / 2
        reach = _Z * math.sqrt(self.hits * misses / self.total + _Z**2 / 4)
        scale = 100 / (self.total + _Z**2)
        return max(0, (middle - reach) * scale), (middle + reach) * scale


# By criterion, then by system.
Rates = dict[str, dict[str, Rate]]


def measure(path: Path, work: Path, systems: dict[str, System]) -> Rates:
    """Ask each system the questions of the set at `path`, and return their rates."""
    pools = [pool for pool in datasets.load(path) if pool.questions]
    if sum(len(pool.items) for pool in pools) > BASIC_MEMORY_ITEMS:
        systems = {name: system for name, system in systems.items() if name != "basic-memory"}
    answers = _collect_answers(path.name, pools, work, systems)
    questions = [question for pool in pools for question in pool.questions]

    outcomes: dict[str, dict[str, list[bool]]] = {criterion: defaultdict(list) for criterion in _LABELS}
    for name in systems:
        for question, paths in zip(questions, answers[name], strict=True):
            found = {Path(file).stem for file in paths}
            for criterion, is_met in _judge(question.gold, found).items():
                outcomes[criterion][name].append(is_met)
    if all(len(question.gold) <= 1 for question in questions):
        # It would only repeat "any".
        del outcomes["all"]
    return {
        criterion: {name: Rate(sum(results), len(results)) for name, results in by_system.items()}
        for criterion, by_system in outcomes.items()
        if by_system
    }


def format_table(results: dict[str, Rates]) -> str:
    """Return a table with a row for each set and criterion, and a column for each system."""
    rows = [row for rates in results.values() for row in rates.values()]
    systems = list(dict.fromkeys(system for row in rows for system in row))
    lines = ["", format_heading("Set", "Queries", *systems)]
    for name, rates in results.items():
        for criterion, row in rates.items():
            label = name if len(rates) == 1 else f"{name}, {_LABELS[criterion]}"
            queries = next(iter(row.values())).total
            cells = [_format_rate(row.get(system)) for system in systems]
            lines.append(format_row(label, str(queries), *cells))
    return "\n".join(lines)


def _collect_answers(
    set_name: str, pools: list[datasets.Pool], work: Path, systems: dict[str, System]
) -> dict[str, list[list[str]]]:
    """Return each system's best paths for each question, and print how long each system took."""
    answers: dict[str, list[list[str]]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    for pool in pools:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            root = Path(folder, "vault")
            vaults.write(root, pool.items)
            for name, system in systems.items():
                started = time.perf_counter()
                answers[name] += system(root, pool.questions)
                seconds[name] += time.perf_counter() - started
            shutil.rmtree(Vault(root, "personal").cache, ignore_errors=True)
    times = [f"{name} {spent:.0f} s" for name, spent in seconds.items()]
    print(set_name, *times, sep=", ", file=sys.stderr)
    return answers


def _judge(gold: frozenset[str], found: set[str]) -> dict[str, bool]:
    """Return each criterion that applies to a question, and whether the answer meets it."""
    if not gold:
        return {"silent": not found}
    return {"any": bool(gold & found), "all": gold <= found}


def _format_rate(rate: Rate | None) -> str:
    if rate is None:
        return ""
    low, high = rate.interval
    return f"{rate.percent:.1f} ({low:.0f}-{high:.0f})"
