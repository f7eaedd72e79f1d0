"""The comparisons, each with its target. Commands take turns, so that their ratios survive noise."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import NamedTuple

from vault_tools.local import stores
from verify.benchmarks.bench.speed import FLOOR, KEYWORDS
from verify.benchmarks.bench.vaults import Prose
from verify.benchmarks.speedup.installs import Home
from verify.harness.reports import format_heading, format_row
from verify.harness.timing import Spent

HEADING = format_heading("Command", "ms", "Against", "ms", "Ratio", "Ratio of processor time", "Target")

_FIRST_RELEASE = "the first release"
_SHORT_COMMAND_TARGET = 0.8
_FIRST_COMPARISON_TARGET = 1 / 3
_REPEATED_COMPARISON_TARGET = 2.0
_LARGE_SEARCH_TARGET = 1.4
# A comparison of all entries takes the first release a quarter of a minute.
_MOST_SLOW_ROUNDS = 3
_UNRELATED_PROMPT = "Rename the variable in the second paragraph"


class Row(NamedTuple):
    """The times of a command and of what it is compared with, round by round."""

    command: str
    against: str
    target: float
    rounds: list[tuple[Spent, Spent]]

    @property
    def processor_ratio(self) -> float:
        return median(ours.processor / theirs.processor for ours, theirs in self.rounds)

    @property
    def is_missed(self) -> bool:
        return self.processor_ratio > self.target

    def __str__(self) -> str:
        cells = [
            self.command,
            f"{median(ours.clock for ours, _ in self.rounds) * 1000:,.0f}",
            self.against,
            f"{median(theirs.clock for _, theirs in self.rounds) * 1000:,.0f}",
            f"{median(ours.clock / theirs.clock for ours, theirs in self.rounds):.2f}",
            f"{self.processor_ratio:.2f}",
            f"{self.target:.2f}, missed" if self.is_missed else f"{self.target:.2f}",
        ]
        return format_row(*cells)


def compare_short_commands(ours: Home, first: Home, prose: Prose, prompt: str, rounds: int) -> Iterator[Row]:
    """Yield a row for each command that an agent waits for. `prompt` has a stored lesson's words."""
    commands: dict[str, Callable[[Home], Spent]] = {
        "`search`": _search,
        "`hook prompt`, unrelated": lambda home: home.hook("prompt", _UNRELATED_PROMPT),
        "`hook prompt`, in a lesson's words": lambda home: home.hook("prompt", prompt),
        "`hook session-start`": lambda home: home.hook("session-start"),
    }
    for name, command in commands.items():
        times = _take_turns(partial(command, ours), partial(command, first), rounds)
        yield Row(name, _FIRST_RELEASE, _SHORT_COMMAND_TARGET, times)

    times = []
    for _ in range(rounds):
        flags = [f"--{part}={text}" for part, text in prose.parts().items()]
        times.append((ours.memory("capture", *flags), first.memory("capture", *flags)))
    yield Row("`capture`", _FIRST_RELEASE, _SHORT_COMMAND_TARGET, times)


def compare_upkeep(ours: Home, first: Home, rounds: int) -> Iterator[Row]:
    """Yield rows for `conflicts` and `curate`: runs from nothing, and then runs with no change."""
    for command in ("conflicts", "curate --dry-run"):
        run = partial(ours.memory, *command.split())
        times = []
        for _ in range(min(rounds, _MOST_SLOW_ROUNDS)):
            for cache in list(ours.folder.rglob(stores.CONFLICT_CACHE.name)):
                shutil.rmtree(cache)
            times.append((run(), first.memory(*command.split())))
        yield Row(f"`{command}`", _FIRST_RELEASE, _FIRST_COMPARISON_TARGET, times)
        times = _take_turns(run, partial(_search, ours), rounds)
        yield Row(f"`{command}` again", "`search`", _REPEATED_COMPARISON_TARGET, times)


def compare_large_search(ours: Home, rounds: int) -> Row:
    """Return the row for a search beside importing its libraries."""
    times = _take_turns(partial(_search, ours), partial(ours.python, "-c", FLOOR), rounds)
    return Row("`search`", "importing its libraries", _LARGE_SEARCH_TARGET, times)


def _search(home: Home) -> Spent:
    return home.memory("search", *KEYWORDS)


def _take_turns(
    ours: Callable[[], Spent], theirs: Callable[[], Spent], rounds: int
) -> list[tuple[Spent, Spent]]:
    return [(ours(), theirs()) for _ in range(rounds)]
