"""Times the real command in fresh processes. Rounds interleave all commands, so that ratios survive noise."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from vault_tools.errors import VaultError
from vault_tools.vault.vault import Vault
from verify.benchmarks.bench import systems, vaults
from verify.benchmarks.bench.basic_memory import BasicMemory
from verify.benchmarks.bench.vaults import SLUG, Prose
from verify.harness import timing
from verify.harness.reports import format_heading, format_row
from verify.harness.timing import Spent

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
_COLUMNS = ("Command", "ms", "Against", "ms", "Ratio (quartiles)", "Ratio of processor time")
# The slow commands are timed once for so many rounds of the others.
_ROUNDS_TO_A_BUILD = 7
_ROUNDS_TO_A_RIVAL_SEARCH = 4
# A command that is quicker than a clock tick may show no processor time at all.
_TICK_SECONDS = 0.01

Timed = Callable[[], object]
# Each command's time in each round.
Times = dict[str, list[Spent]]


def measure(work: Path, prose: Prose, entries: int, rounds: int, rival: BasicMemory | None) -> str:
    """Time each command on vaults below `work`, and return the table of ratios."""
    sizes = _write_vaults(work, prose, entries)
    times = _time_in_turn(_prepare_builds(work), max(1, rounds // _ROUNDS_TO_A_BUILD), warm_ups=0)
    times |= _time_in_turn(_prepare_commands(work, prose), rounds)
    print(*_format_rows(times), sep="\n", file=sys.stderr)
    if rival:
        times |= _time_in_turn(_prepare_rival(work, rival), max(1, rounds // _ROUNDS_TO_A_RIVAL_SEARCH))
    return "\n".join(["", sizes, "", format_heading(*_COLUMNS), *_format_rows(times)])


def _write_vaults(work: Path, prose: Prose, entries: int) -> str:
    """Write a vault for each use, and return a line that gives their sizes."""
    lessons = prose.lessons(entries)
    small = lessons[: entries // 10]
    tiny = lessons[: entries // 100]
    chats = prose.conversations(entries // 2)
    contents = {
        "large": lessons,
        "edited": lessons,
        "written": lessons,
        "small": small,
        "tiny": tiny,
        "talked": lessons + chats,
    }
    for name, items in contents.items():
        vaults.write(work / name, items)
    for name in ("written", "tiny"):
        _run_memory(work / name, "commit")
    _run_memory(work / "talked", "search", "--kind", "conversation", *KEYWORDS)
    return f"{entries:,} entries (small {len(small):,}, tiny {len(tiny)}), {len(chats):,} chats"


def _format_rows(times: Times) -> Iterator[str]:
    for command, against in _RATIOS:
        if command not in times or against not in times:
            continue
        pairs = list(zip(times[command], times[against], strict=True))
        ratios = sorted(ours.clock / theirs.clock for ours, theirs in pairs)
        quarter = len(ratios) // 4
        processor_ratios = [ours.processor / max(theirs.processor, _TICK_SECONDS) for ours, theirs in pairs]
        yield format_row(
            command,
            _format_milliseconds(times[command]),
            against,
            _format_milliseconds(times[against]),
            f"{median(ratios):.2f} ({ratios[quarter]:.2f}-{ratios[-1 - quarter]:.2f})",
            f"{median(processor_ratios):.2f}",
        )


def _format_milliseconds(times: list[Spent]) -> str:
    return f"{1000 * median(spent.clock for spent in times):,.0f}"


def _prepare_rival(work: Path, rival: BasicMemory) -> dict[str, Timed]:
    environment = rival.index(work / "small")
    command = rival.command("tool", "search-notes", KEYWORDS[0])
    return {
        "basic-memory's search, small vault": lambda: _run(command, environment),
        "search, small vault": lambda: _run_memory(work / "small", "search", *KEYWORDS),
    }


def _prepare_builds(work: Path) -> dict[str, Timed]:
    def build_ours() -> None:
        shutil.rmtree(Vault(work / "large", "personal").cache, ignore_errors=True)
        _run_memory(work / "large", "search", *KEYWORDS)

    def build_stock() -> None:
        shutil.rmtree(work / "whoosh", ignore_errors=True)
        systems.build_stock_whoosh(work / "large", work / "whoosh")

    return {"index build": build_ours, "stock Whoosh's build": build_stock}


def _prepare_commands(work: Path, prose: Prose) -> dict[str, Timed]:
    unedited = sorted((work / "edited").rglob("*.md"))

    def edit_and_search() -> None:
        with unedited.pop().open("a", encoding="utf-8") as file:
            file.write(f"{prose.sentences(1)}\n")
        _run_memory(work / "edited", "search", *KEYWORDS)

    def capture(name: str) -> None:
        flags = (f"--{part}={text}" for part, text in prose.parts().items())
        _run_memory(work / name, "capture", *flags)

    systems.build_fts5(work / "large", str(work / "fts5.db")).close()
    timed: dict[str, Timed] = {
        "importing its libraries": lambda: _run([sys.executable, "-c", FLOOR]),
        "search": lambda: _run_memory(work / "large", "search", *KEYWORDS),
        "search after a hand edit": edit_and_search,
        "search beside conversations": lambda: _run_memory(work / "talked", "search", *KEYWORDS),
        "capture": lambda: capture("written"),
        "capture, tiny vault": lambda: capture("tiny"),
        "stock Whoosh's search": lambda: _run(
            [sys.executable, "-c", _WHOOSH, str(work / "whoosh"), *KEYWORDS]
        ),
        "FTS5's search": lambda: _run([sys.executable, "-c", _FTS5, str(work / "fts5.db"), *KEYWORDS]),
    }
    if shutil.which("rg"):
        timed["ripgrep"] = lambda: _run_ripgrep(work / "large")
    return timed


def _time_in_turn(commands: dict[str, Timed], rounds: int, warm_ups: int = 1) -> Times:
    """Time the commands in turn. A warm-up round compiles and indexes, and is not counted."""
    times: Times = {name: [] for name in commands}
    for _ in range(warm_ups + rounds):
        for name, command in commands.items():
            times[name].append(timing.measure(command, timing.total_seconds))
    return {name: values[warm_ups:] for name, values in times.items()}


def _run_memory(root: Path, command: str, *arguments: str) -> None:
    program = shutil.which("memory", path=Path(sys.executable).parent) or "memory"
    scope = ["--pwd", str(root.parent), "--slug", SLUG]
    _run([program, command, *scope, *arguments], os.environ | {"AGENT_MEMORY_VAULT": str(root)})


def _run_ripgrep(root: Path) -> None:
    # It exits with 1 if no file matches, as none does in a vault made from the built-in lessons.
    _run(["rg", "-il", "|".join(KEYWORDS), str(root)], good_codes=(0, 1))


def _run(
    command: list[str], environment: dict[str, str] | None = None, good_codes: tuple[int, ...] = (0,)
) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode not in good_codes:
        cause = done.stderr.decode(errors="replace")[-500:]
        raise VaultError(
            "bench_failed", f"`{' '.join(command)[:200]}` failed: {cause}", "Mend that and run again."
        )
