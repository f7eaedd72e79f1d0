"""Times commands and queries against real servers, interleaved with what each is compared to."""

import io
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from vault_tools.errors import VaultError
from vault_tools.frontends.resident.client import Call
from vault_tools.local import hook_state, resident_socket
from verify.benchmarks.bench import systems, vaults
from verify.benchmarks.bench.vaults import SLUG, Prose

MEMORY = str(Path(sys.executable).with_name("memory"))
MOST_MEGABYTES = 300
WARM_UP = 20
_FTS5 = "SELECT path, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 5"


class Row(NamedTuple):
    """Times are in seconds. With nothing to compare it to, `value` is in megabytes."""

    name: str
    value: float
    against: tuple[str, float] | None
    target: float | None

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.value / (self.against[1] if self.against else 1) > self.target

    def __str__(self) -> str:
        target = f"{self.target}: {'MISSED' if self.is_missed else 'met'}" if self.target else ""
        if not self.against:
            return f"| {self.name} | {self.value:.0f} MB | | | {target} |"
        name, other = self.against
        times = f"{1000 * self.value:.1f} ms | {name}, {1000 * other:.1f} ms"
        return f"| {self.name} | {times} | {self.value / other:.2f} | {target} |"


class Timing(NamedTuple):
    """`inside` is by the server's own clock, from the command line to the finished JSON."""

    inside: float
    round_trip: float


class Served:
    """One vault with a server of its own."""

    def __init__(self, root: Path) -> None:
        self.root, self.project = root, root.with_suffix(".project")
        self.variables = {"AGENT_MEMORY_VAULT": str(root), "XDG_STATE_HOME": str(root.with_suffix(".state"))}
        self.scope = ["--pwd", str(self.project), "--slug", SLUG]
        self.pid = 0

    def command(self, *words: str, given: str = "") -> float:
        environment, began = os.environ | self.variables, time.perf_counter()
        done = subprocess.run(words, env=environment, input=given.encode(), capture_output=True)
        if done.returncode or done.stderr:
            raise _failed(f"`{' '.join(words)}` failed: {done.stderr.decode()[-500:]}")
        return time.perf_counter() - began

    def query(self, words: list[str]) -> Timing:
        with patch.dict(os.environ, self.variables), redirect_stdout(io.StringIO()) as out:
            before, began = _worked(), time.perf_counter()
            code = Call(["search", *words, "--json", *self.scope]).forward()
            round_trip, inside = time.perf_counter() - began, _worked() - before
        if code != 0 or json.loads(out.getvalue())["mode"] != "hybrid":
            raise _failed(f"The server gave no hybrid answer: {out.getvalue()[:500]}")
        return Timing(inside, round_trip)

    def peak_megabytes(self) -> float:
        return (
            int(Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        )


def measure(work: Path, prose: Prose, entries: int, rounds: int, queries: int) -> list[Row]:
    with (
        _serving(work / "small", prose, entries) as small,
        _serving(work / "large", prose, 10 * entries) as large,
    ):
        starts = _commands(small, prose, rounds)
        p95 = _queries(small, large, prose, queries)
        edited = statistics.median(_after_edits(large, prose))
        python, few, many = ("`python -c pass`", starts["python"]), f"{entries:,}", f"{10 * entries:,}"
        return [
            Row(f"`memory search`, {few} entries", starts["search"], python, 3),
            Row(f"Prompt hook, {few}", starts["hook"], python, 3),
            Row(f"Hybrid query p95, {few}", p95["small"], ("FTS5 p95", p95["fts5"]), 1),
            Row("The same with the trip over the socket", p95["socket"], ("FTS5 p95", p95["fts5"]), None),
            Row(f"Hybrid query p95, {many}", p95["large"], (f"at {few}", p95["small"]), 15),
            Row(f"First query after an edit, {many}", edited, ("p95", p95["large"]), None),
            Row(f"Peak memory, {few}", small.peak_megabytes(), None, None),
            Row(f"Peak memory, {many}", large.peak_megabytes(), None, MOST_MEGABYTES),
        ]


@contextmanager
def _serving(root: Path, prose: Prose, entries: int) -> Iterator[Served]:
    """The server starts with no index, so that its peak memory includes whatever building one costs it."""
    served = Served(root)
    vaults.write(root, prose.lessons(entries))
    served.project.mkdir()
    with subprocess.Popen(
        [MEMORY, "serve"],
        env=os.environ | served.variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as server:
        try:
            assert server.stderr
            server.stderr.readline()
            served.pid = server.pid
            served.command(MEMORY, "project", "bind", *served.scope)
            yield served
        finally:
            server.terminate()


def _commands(served: Served, prose: Prose, rounds: int) -> dict[str, float]:
    conversations = count()

    def hook() -> float:
        event = {
            "cwd": str(served.project),
            "session_id": f"s{next(conversations)}",
            "prompt": prose.sentences(1),
        }
        return served.command(MEMORY, "hook", "prompt", given=json.dumps(event))

    timed: dict[str, Callable[[], float]] = {
        "python": lambda: served.command(sys.executable, "-c", "pass"),
        "search": lambda: served.command(MEMORY, "search", *_keywords(prose), *served.scope),
        "hook": hook,
    }
    times = [{name: run() for name, run in timed.items()} for _ in range(rounds + 2)][2:]
    with patch.dict(os.environ, served.variables):
        if failure := hook_state.last_failure():
            raise _failed(f"The hook failed, as hooks do, in silence: {failure['message']}")
    return {name: statistics.median(one[name] for one in times) for name in timed}


def _queries(small: Served, large: Served, prose: Prose, queries: int) -> dict[str, float]:
    database = systems.build_fts5(small.root, ":memory:")

    def fts5(words: list[str]) -> float:
        began = time.perf_counter()
        database.execute(_FTS5, [" OR ".join(f'"{word}"' for word in words)]).fetchall()
        return time.perf_counter() - began

    def timed(words: list[str]) -> dict[str, float]:
        inside, round_trip = small.query(words)
        return {
            "small": inside,
            "socket": round_trip,
            "large": large.query(words).inside,
            "fts5": fts5(words),
        }

    asked = [_keywords(prose) for _ in range(queries + WARM_UP)]
    times = [timed(words) for words in asked][WARM_UP:]
    database.close()
    return {name: statistics.quantiles([one[name] for one in times], n=20)[-1] for name in times[0]}


def _after_edits(served: Served, prose: Prose) -> Iterator[float]:
    for file in sorted(served.root.rglob("*.md"))[:5]:
        file.write_text(f"{file.read_text()}{prose.sentences(1)}\n")
        yield served.query(_keywords(prose)).inside


def _keywords(prose: Prose) -> list[str]:
    """Three to six words of the vault's sentences. Short ones are left out: FTS5 is slowest on `the`."""
    words = re.findall(r"[a-z]{4,}", (sentence := prose.sentences(2)).lower())
    chance = random.Random(sentence)
    return chance.sample(words, min(len(words), chance.randint(3, 6)))


def _worked() -> float:
    return float(json.loads(resident_socket.tell("status") or b"")["working_seconds"])


def _failed(message: str) -> VaultError:
    return VaultError("bench_failed", message, "Mend that and run again.")
