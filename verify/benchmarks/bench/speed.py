"""Times the real command in fresh processes. Rounds interleave all commands, so that ratios survive noise."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault.vault import Vault
from verify.benchmarks.bench import systems, vaults
from verify.benchmarks.bench.basic_memory import BasicMemory
from verify.benchmarks.bench.vaults import SLUG, Prose

KEYWORDS = ("upgrade", "version", "security")
FLOOR = "import numpy, whoosh.index, model2vec_rs"
_FTS5 = (
    "import sqlite3, sys; print(sqlite3.connect(sys.argv[1]).execute("
    "'SELECT * FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 5', "
    "[' OR '.join(sys.argv[2:])]).fetchall())"
)
_WHOOSH = (
    "import sys; from whoosh import index, qparser; found = index.open_dir(sys.argv[1]); "
    "parser = qparser.QueryParser('text', found.schema, group=qparser.OrGroup); "
    "print(list(found.searcher().search(parser.parse(' '.join(sys.argv[2:])), limit=5)))"
)
_RATIOS = (
    ("search", "importing its libraries"),
    ("basic-memory's search, small vault", "search, small vault"),
    ("search after a hand edit", "search"),
    ("capture", "capture, tiny vault"),
    ("search beside conversations", "search"),
    ("index build", "stock Whoosh's build"),
    ("search", "stock Whoosh's search"),
    ("search", "FTS5's search"),
    ("search", "ripgrep"),
)

Timed = Callable[[], object]


class Spent(NamedTuple):
    """Seconds. Processor time is the steadier of the two on a busy machine."""

    clock: float
    processor: float


def measure(work: Path, prose: Prose, entries: int, rounds: int, rival: BasicMemory | None) -> str:
    lessons = prose.lessons(entries)
    contents = {"large": lessons, "edited": lessons, "written": lessons, "small": lessons[: entries // 10]}
    contents |= {"tiny": lessons[: entries // 100], "talked": lessons + prose.conversations(entries // 2)}
    for name, items in contents.items():
        vaults.write(work / name, items)
    for name in ("written", "tiny"):
        _memory(work / name, "commit")
    _memory(work / "talked", "search", "--kind", "conversation", *KEYWORDS)
    times = _interleaved(_builds(work), max(1, rounds // 7), warm_ups=0)
    times |= _interleaved(_searches(work, prose), rounds)
    print(*_rows(times), sep="\n", file=sys.stderr)
    if rival:
        environment, command = (
            rival.index(work / "small"),
            rival.command("tool", "search-notes", *KEYWORDS[:1]),
        )
        timed: dict[str, Timed] = {
            "basic-memory's search, small vault": lambda: _run(command, environment),
            "search, small vault": lambda: _memory(work / "small", "search", *KEYWORDS),
        }
        times |= _interleaved(timed, max(1, rounds // 4))
    sizes = f"{entries:,} entries (small {entries // 10:,}, tiny {entries // 100}), {entries // 2:,} chats"
    heading = "| Command | ms | Against | ms | Ratio (quartiles) | Ratio of processor time |"
    return "\n".join(["", sizes, "", heading, "| --- " * 6 + "|", *_rows(times)])


def _rows(times: dict[str, list[Spent]]) -> list[str]:
    rows = []
    for one, other in (pair for pair in _RATIOS if times.keys() >= set(pair)):
        pairs = list(zip(times[one], times[other], strict=True))
        ratios, quarter = sorted(a.clock / b.clock for a, b in pairs), len(pairs) // 4
        cells = [f"{name} | {1000 * median(s.clock for s in times[name]):,.0f}" for name in (one, other)]
        cells.append(f"{median(ratios):.2f} ({ratios[quarter]:.2f}-{ratios[-1 - quarter]:.2f})")
        cells.append(f"{median(a.processor / max(b.processor, 0.01) for a, b in pairs):.2f}")
        rows.append(f"| {' | '.join(cells)} |")
    return rows


def _builds(work: Path) -> dict[str, Timed]:
    def ours() -> None:
        shutil.rmtree(Vault(work / "large", "personal").cache, ignore_errors=True)
        _memory(work / "large", "search", *KEYWORDS)

    def stock() -> None:
        shutil.rmtree(work / "whoosh", ignore_errors=True)
        systems.build_stock_whoosh(work / "large", work / "whoosh")

    return {"index build": ours, "stock Whoosh's build": stock}


def _searches(work: Path, prose: Prose) -> dict[str, Timed]:
    unedited = sorted((work / "edited").rglob("*.md"))

    def after_edit() -> None:
        with unedited.pop().open("a", encoding="utf-8") as file:
            file.write(f"{prose.sentences(1)}\n")
        _memory(work / "edited", "search", *KEYWORDS)

    def capture(name: str) -> None:
        flags = (f"--{part}={text}" for part, text in prose.parts().items())
        _memory(work / name, "capture", *flags)

    systems.build_fts5(work / "large", str(work / "fts5.db")).close()
    timed: dict[str, Timed] = {
        "importing its libraries": lambda: _run([sys.executable, "-c", FLOOR]),
        "search": lambda: _memory(work / "large", "search", *KEYWORDS),
        "search after a hand edit": after_edit,
        "search beside conversations": lambda: _memory(work / "talked", "search", *KEYWORDS),
        "capture": lambda: capture("written"),
        "capture, tiny vault": lambda: capture("tiny"),
        "stock Whoosh's search": lambda: _run(
            [sys.executable, "-c", _WHOOSH, str(work / "whoosh"), *KEYWORDS]
        ),
        "FTS5's search": lambda: _run([sys.executable, "-c", _FTS5, str(work / "fts5.db"), *KEYWORDS]),
    }
    if shutil.which("rg"):
        timed["ripgrep"] = lambda: _run(["rg", "-il", "|".join(KEYWORDS), str(work / "large")])
    return timed


def _interleaved(commands: dict[str, Timed], rounds: int, warm_ups: int = 1) -> dict[str, list[Spent]]:
    """A warm-up round compiles and indexes, and is not counted."""
    times: dict[str, list[Spent]] = {name: [] for name in commands}
    for _ in range(warm_ups + rounds):
        for name, timed in commands.items():
            clock, processor = time.perf_counter(), sum(os.times()[:4])
            timed()
            times[name].append(Spent(time.perf_counter() - clock, sum(os.times()[:4]) - processor))
    return {name: values[warm_ups:] for name, values in times.items()}


def _memory(root: Path, command: str, *arguments: str) -> None:
    program = shutil.which("memory", path=Path(sys.executable).parent) or "memory"
    scope = ["--pwd", str(root.parent), "--slug", SLUG]
    _run([program, command, *scope, *arguments], os.environ | {"AGENT_MEMORY_VAULT": str(root)})


def _run(command: list[str], environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        cause = done.stderr.decode(errors="replace")[-500:]
        raise VaultError(
            "bench_failed", f"`{' '.join(command)[:200]}` failed: {cause}", "Mend that and run again."
        )
