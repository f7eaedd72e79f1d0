"""How often each system has the right files among its first five."""

import math
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault.vault import Vault
from verify.benchmarks.bench import datasets, vaults
from verify.benchmarks.bench.systems import System

# basic-memory takes a minute or more to start on a vault and index a thousand notes.
BASIC_MEMORY_ITEMS = 1_000
_ROWS = {"any": "any", "all": "all", "silent": "nothing for an absent topic"}


class Rate(NamedTuple):
    hits: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.hits / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, in percent."""
        z = 1.96
        middle = self.hits + z * z / 2
        reach = z * math.sqrt(self.hits * (self.total - self.hits) / self.total + z * z / 4)
        return max(0, 100 * (middle - reach) / (self.total + z * z)), 100 * (middle + reach) / (
            self.total + z * z
        )


# By measure, then by system.
Rates = dict[str, dict[str, Rate]]


def measure(path: Path, work: Path, systems: dict[str, System]) -> Rates:
    pools = [pool for pool in datasets.load(path) if pool.questions]
    if sum(len(pool.items) for pool in pools) > BASIC_MEMORY_ITEMS:
        systems = {name: system for name, system in systems.items() if name != "basic-memory"}
    has_several = any(len(question.gold) > 1 for pool in pools for question in pool.questions)
    outcomes: dict[str, dict[str, list[bool]]] = {row: {} for row in _ROWS}
    seconds: Counter[str] = Counter()
    for pool in pools:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            root = Path(folder, "vault")
            vaults.write(root, pool.items)
            for name, system in systems.items():
                began = time.perf_counter()
                for question, paths in zip(pool.questions, list(system(root, pool.questions)), strict=True):
                    for row, outcome in judge(question.gold, {Path(path).stem for path in paths}).items():
                        outcomes[row].setdefault(name, []).append(outcome)
                seconds[name] += round(1000 * (time.perf_counter() - began))
            shutil.rmtree(Vault(root, "personal").cache, ignore_errors=True)
    print(
        path.name,
        *(f"{name} {spent / 1000:.0f} s" for name, spent in seconds.items()),
        sep=", ",
        file=sys.stderr,
    )
    return {
        row: {name: Rate(sum(results), len(results)) for name, results in by_system.items()}
        for row, by_system in outcomes.items()
        if by_system and (has_several or row != "all")
    }


def judge(gold: frozenset[str], found: set[str]) -> dict[str, bool]:
    return {"any": bool(gold & found), "all": gold <= found} if gold else {"silent": not found}


def table(results: dict[str, Rates]) -> str:
    names = list(dict.fromkeys(name for rates in results.values() for row in rates.values() for name in row))
    lines = [["Set", "Queries", *names], ["---"] * (len(names) + 2)]
    for name, rates in results.items():
        for measure, row in rates.items():
            label = name if len(rates) == 1 else f"{name}, {_ROWS[measure]}"
            cells = [_cell(row[system]) if system in row else "" for system in names]
            lines.append([label, str(next(iter(row.values())).total), *cells])
    return "\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(rate: Rate) -> str:
    return f"{rate.percent:.1f} ({rate.interval[0]:.0f}-{rate.interval[1]:.0f})"
