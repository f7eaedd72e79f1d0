"""Reads the benchmark's arguments, runs its parts in a throwaway HOME, and prints their tables."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from vault_tools.errors import UsageError, VaultError
from vault_tools.local import machine_settings
from vault_tools.models.store import ModelStore
from vault_tools.vault import app_dirs, private_files
from verify.benchmarks.bench import chart, datasets, recall, speed, storage, systems, vaults
from verify.benchmarks.bench.basic_memory import BasicMemory

PARTS = ("recall", "speed", "storage")


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="memory-bench-") as work,
            patch.dict(os.environ, _environment(Path(work)), clear=True),
        ):
            _run(options, Path(work))
    except VaultError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 verify bench", description="Measure recall, speed and size.")
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="a folder of sets; without it, only the built-in lessons")
    add("--only", nargs="+", choices=PARTS, default=PARTS)
    add("--sets", nargs="+", metavar="NAME", help="measure recall on these sets alone")
    add("--systems", nargs="+", choices=systems.NAMES, default=systems.NAMES)
    add("--model", help="as for `memory model fetch`; without it, the default")
    add("--reranker", help="a cross-encoder to add to hybrid search")
    add("--basic-memory", type=Path, metavar="VENV", help="its environment; without it, uv builds one")
    add("--entries", type=int, default=10_000, metavar="N", help="scale of the speed and storage parts")
    add("--rounds", type=int, default=21, metavar="N", help="how often each command is timed")
    add("--chart", type=Path, metavar="SVG", help="draw the recall figures into this file")
    return parser


def _environment(work: Path) -> dict[str, str]:
    """The person's files stay untouched, and timed commands run compiled, as an installed one does."""
    theirs = ("XDG_", "AGENT_MEMORY_VAULT", "AGENT_MEMORY_MODEL", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    homes = dict.fromkeys(("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(work / "home"))
    return kept | homes | {"PYTHONPYCACHEPREFIX": str(work / "compiled")}


def _run(options: argparse.Namespace, work: Path) -> None:
    found = datasets.discover(options.data) if options.data else {}
    if options.data and not found:
        raise UsageError(f"{options.data} holds no set.", "See docs/benchmarks.md for the formats.")
    found["lessons"] = datasets.LESSONS
    if unknown := set(options.sets or ()) - found.keys():
        raise UsageError(f"There is no set {min(unknown)!r}.", f"The sets are: {', '.join(found)}.")
    if options.entries < 100 or options.rounds < 1:
        raise UsageError(
            "The scale is too small to measure.", "Give 100 entries or more, and a round at least."
        )
    store = ModelStore(app_dirs.models_folder())
    model = store.fetch(options.model)
    with private_files.editing_json(machine_settings.settings_file()) as settings:
        settings["model"] = model
        if options.reranker:
            settings["reranker"] = store.fetch_reranker(options.reranker)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"Model {model}, reranker {options.reranker}; Python {platform.python_version()}; {machine}")
    wants_rival = "basic-memory" in options.systems and set(options.only) != {"storage"}
    rival = BasicMemory.find(options.basic_memory, work) if wants_rival else None
    if "recall" in options.only:
        chosen = systems.available(options.systems, rival)
        results = {}
        for name in options.sets or found:
            results[name] = recall.measure(found[name], work, chosen)
            print(recall.table({name: results[name]}), file=sys.stderr)
        print(recall.table(results), flush=True)
        if options.chart:
            options.chart.write_text(chart.draw(results), encoding="utf-8")
    if set(options.only) != {"recall"}:
        prose = vaults.Prose(found.values())
        if "speed" in options.only:
            print(speed.measure(work, prose, options.entries, options.rounds, rival), flush=True)
        if "storage" in options.only:
            print(storage.measure(work / "captures", prose, options.entries // 2), flush=True)
