"""Times the real command in fresh processes. Rounds interleave all commands, so that ratios survive noise."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import places
from verify.bench import systems, vaults
from verify.bench.basic_memory import BasicMemory
from verify.bench.vaults import SLUG, Prose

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

Timed = Callable[[], float]


def measure(work: Path, prose: Prose, entries: int, rounds: int, rival: BasicMemory | None) -> str:
    lessons = prose.lessons(entries)
    contents = {"large": lessons, "edited": lessons, "written": lessons, "small": lessons[: entries // 10]}
    contents |= {"tiny": lessons[: entries // 100], "talked": lessons + prose.conversations(entries // 2)}
    for name, items in contents.items():
        vaults.write(work / name, items)
    for name in ("written", "tiny"):
        _memory(work / name, "commit")
    _memory(work / "talked", "search", "--kind", "conversation", *KEYWORDS)
    times = _interleaved(_builds(work), max(1, rounds // 7))
    times |= _interleaved(_searches(work, prose), rounds)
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
    return "\n".join(
        ["", sizes, "", "| Command | ms | Against | ms | Ratio |", "| --- " * 5 + "|", *_rows(times)]
    )


def _rows(times: dict[str, list[float]]) -> list[str]:
    rows = []
    for one, other in (pair for pair in _RATIOS if times.keys() >= set(pair)):
        ratios = sorted(a / b for a, b in zip(times[one], times[other], strict=True))
        quarter = len(ratios) // 4
        first, second = (f"{name} | {1000 * statistics.median(times[name]):,.0f}" for name in (one, other))
        spread = f"{ratios[quarter]:.2f}-{ratios[-1 - quarter]:.2f}"
        rows.append(f"| {first} | {second} | {statistics.median(ratios):.2f} ({spread}) |")
    return rows


def _builds(work: Path) -> dict[str, Timed]:
    def ours() -> float:
        shutil.rmtree(places.for_vault(places.cache_home(), work / "large"), ignore_errors=True)
        return _memory(work / "large", "search", *KEYWORDS)

    def stock() -> float:
        shutil.rmtree(work / "whoosh", ignore_errors=True)
        began = time.perf_counter()
        systems.build_stock_whoosh(work / "large", work / "whoosh")
        return time.perf_counter() - began

    return {"index build": ours, "stock Whoosh's build": stock}


def _searches(work: Path, prose: Prose) -> dict[str, Timed]:
    unedited = sorted((work / "edited").rglob("*.md"))

    def after_edit() -> float:
        with unedited.pop().open("a", encoding="utf-8") as file:
            file.write(f"{prose.sentences(1)}\n")
        return _memory(work / "edited", "search", *KEYWORDS)

    def capture(name: str) -> float:
        flags = (f"--{part}={text}" for part, text in prose.parts().items())
        return _memory(work / name, "capture", *flags)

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


def _interleaved(commands: dict[str, Timed], rounds: int) -> dict[str, list[float]]:
    """The first round, which compiles and indexes, is not counted."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, timed in commands.items():
            times[name].append(timed())
    return {name: values[1:] for name, values in times.items()}


def _memory(root: Path, command: str, *arguments: str) -> float:
    program = shutil.which("memory", path=Path(sys.executable).parent) or "memory"
    scope = ["--pwd", str(root.parent), "--slug", SLUG]
    return _run([program, command, *scope, *arguments], os.environ | {"AGENT_MEMORY_VAULT": str(root)})


def _run(command: list[str], environment: dict[str, str] | None = None) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        cause = done.stderr.decode(errors="replace")[-500:]
        raise VaultError(
            "bench_failed", f"`{' '.join(command)[:200]}` failed: {cause}", "Mend that and run again."
        )
    return time.perf_counter() - began
