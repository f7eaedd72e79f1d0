"""The measurements, each with its target. What is compared takes turns, so that ratios survive noise."""

import random
import re
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from verify.benchmarks.bench import systems
from verify.benchmarks.bench.vaults import Prose
from verify.benchmarks.resident.rows import MemoryRow, Row, Time, TimeRow
from verify.benchmarks.resident.servers import Server

_BARE_PYTHON_TARGET = 3
_FIRST_RELEASE_TARGET = 1
_FTS5_TARGET = 1
_GROWTH_TARGET = 15
_MEGABYTES_TARGET = 300

# The large vault has this many times the entries of the small one.
_GROWTH = 10
# The first few commands compile modules, and the first queries fill caches.
_UNTIMED_ROUNDS = 2
_UNTIMED_QUERIES = 20
_EDITS = 5
_FEWEST_KEYWORDS = 3
_MOST_KEYWORDS = 6
_FTS5_QUERY = "SELECT path, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 5"


class Sizes(NamedTuple):
    """How much is measured."""

    # In the small vault.
    entries: int
    rounds: int
    queries: int


def measure(work: Path, prose: Prose, first_python: Path, sizes: Sizes) -> Iterator[Row]:
    """Yield the rows of the table, as each is measured in the folder `work`."""
    small = Server(work / "small", Path(sys.executable))
    large = Server(work / "large", Path(sys.executable))
    first = Server(work / "first", first_python)
    lessons = prose.lessons(sizes.entries)
    with small.serving(lessons):
        with first.serving(lessons):
            yield from _compare_commands(small, first, prose, sizes)
        with large.serving(prose.lessons(_GROWTH * sizes.entries)):
            yield from _compare_queries(small, large, prose, sizes)
            yield MemoryRow(f"Peak memory, {sizes.entries:,}", small.read_peak_megabytes())
            name = f"Peak memory, {_GROWTH * sizes.entries:,}, without the child that builds"
            yield MemoryRow(name, large.read_peak_megabytes(), _MEGABYTES_TARGET)


def _compare_commands(ours: Server, first: Server, prose: Prose, sizes: Sizes) -> Iterator[Row]:
    """Yield each command's median time, beside a bare Python's and beside the first release's."""
    rounds = range(_UNTIMED_ROUNDS + sizes.rounds)
    searches = [partial(Server.time_search, words=_choose_keywords(prose)) for _ in rounds]
    yield from _compare_command(f"`memory search`, {sizes.entries:,} entries", searches, ours, first)
    hooks = [partial(Server.time_prompt_hook, prompt=prose.sentences(1)) for _ in rounds]
    yield from _compare_command(f"Prompt hook, {sizes.entries:,}", hooks, ours, first)


def _compare_command(
    name: str, calls: Sequence[Callable[[Server], float]], ours: Server, first: Server
) -> Iterator[Row]:
    bare_times = []
    times: dict[Server, list[float]] = {ours: [], first: []}
    order = [ours, first]
    for call in calls:
        bare_times.append(ours.time_bare_python())
        for server in order:
            times[server].append(call(server))
        # Whichever runs second finds the processor's caches warmer.
        order.reverse()

    our_time = Time(name, median(times[ours][_UNTIMED_ROUNDS:]))
    bare_time = Time("`python -c pass`", median(bare_times[_UNTIMED_ROUNDS:]))
    first_time = Time("the first release", median(times[first][_UNTIMED_ROUNDS:]))
    yield TimeRow(our_time, bare_time, _BARE_PYTHON_TARGET)
    yield TimeRow(our_time, first_time, _FIRST_RELEASE_TARGET)


def _compare_queries(small: Server, large: Server, prose: Prose, sizes: Sizes) -> Iterator[Row]:
    """Yield the time of a query in the small vault beside FTS5's, and in the large vault beside that."""
    small_times = []
    large_times = []
    fts5_times = []
    with closing(systems.build_fts5(small.vault, ":memory:")) as database:
        for _ in range(_UNTIMED_QUERIES + sizes.queries):
            words = _choose_keywords(prose)
            small_times.append(small.time_query(words))
            large_times.append(large.time_query(words).inside)
            fts5_times.append(_time_fts5(database, words))

    few = f"{sizes.entries:,}"
    many = f"{_GROWTH * sizes.entries:,}"
    small_p95 = _find_p95([query.inside for query in small_times])
    round_trip_p95 = _find_p95([query.round_trip for query in small_times])
    large_p95 = _find_p95(large_times)
    fts5 = Time("FTS5's keyword p95", _find_p95(fts5_times))
    yield TimeRow(Time(f"Hybrid query p95, {few}", small_p95), fts5, _FTS5_TARGET)
    yield TimeRow(Time("The same with the trip over the socket", round_trip_p95), fts5)
    yield TimeRow(Time(f"Hybrid query p95, {many}", large_p95), Time(f"at {few}", small_p95), _GROWTH_TARGET)

    after_edit = median(_time_queries_after_edits(large, prose))
    yield TimeRow(Time(f"First query after an edit, {many}", after_edit), Time("its p95", large_p95))


def _time_queries_after_edits(server: Server, prose: Prose) -> Iterator[float]:
    for file in sorted(server.vault.rglob("*.md"))[:_EDITS]:
        file.write_text(f"{file.read_text()}{prose.sentences(1)}\n")
        yield server.time_query(_choose_keywords(prose)).inside


def _time_fts5(database: sqlite3.Connection, words: list[str]) -> float:
    any_word = " OR ".join(f'"{word}"' for word in words)
    began = time.perf_counter()
    database.execute(_FTS5_QUERY, [any_word]).fetchall()
    return time.perf_counter() - began


def _find_p95(query_times: list[float]) -> float:
    """Return the 95th percentile of the timed queries."""
    return quantiles(query_times[_UNTIMED_QUERIES:], n=20)[-1]


def _choose_keywords(prose: Prose) -> list[str]:
    """Return a few words of the vault's sentences. Short ones are left out: FTS5 is slowest on `the`."""
    text = prose.sentences(2)
    words = re.findall(r"[a-z]{4,}", text.lower())
    chance = random.Random(text)
    count = chance.randint(_FEWEST_KEYWORDS, _MOST_KEYWORDS)
    return chance.sample(words, min(len(words), count))
