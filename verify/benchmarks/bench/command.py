"""Reads the benchmark's arguments, runs its parts in a throwaway HOME, and prints their tables."""

import argparse
import os
import platform
import sys
from pathlib import Path

from vault_tools.errors import UsageError, VaultError
from vault_tools.local import machine_settings
from vault_tools.models.store import ModelStore
from vault_tools.vault import app_dirs
from verify.benchmarks.bench import chart, datasets, recall, speed, storage, systems, vaults
from verify.benchmarks.bench.basic_memory import BasicMemory
from verify.harness.homes import keep_bytecode_in, temporary_home

PARTS = ("recall", "speed", "storage")
FEWEST_ENTRIES = 100


def main(argv: list[str]) -> int:
    """Run the benchmark, and return its exit code."""
    options = _make_parser().parse_args(argv)
    try:
        with temporary_home(model=None) as home:
            keep_bytecode_in(home / "compiled")
            work = home / "work"
            work.mkdir()
            _run(options, work)
    except VaultError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


def _make_parser() -> argparse.ArgumentParser:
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


def _run(options: argparse.Namespace, work: Path) -> None:
    sets = _find_sets(options.data, options.sets or [])
    if options.entries < FEWEST_ENTRIES or options.rounds < 1:
        hint = f"Give {FEWEST_ENTRIES} entries or more, and a round at least."
        raise UsageError("The scale is too small to measure.", hint)
    model = _set_models(options.model, options.reranker)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"Model {model}, reranker {options.reranker}; Python {platform.python_version()}; {machine}")

    parts = set(options.only)
    rival = None
    if "basic-memory" in options.systems and parts & {"recall", "speed"}:
        rival = BasicMemory.find(options.basic_memory, work)
    if "recall" in parts:
        chosen = {name: sets[name] for name in options.sets or sets}
        _report_recall(chosen, systems.available(options.systems, rival), work, options.chart)
    if parts & {"speed", "storage"}:
        prose = vaults.Prose(sets.values())
        if "speed" in parts:
            print(speed.measure(work, prose, options.entries, options.rounds, rival), flush=True)
        if "storage" in parts:
            print(storage.measure(work / "captures", prose, options.entries // 2), flush=True)


def _find_sets(data: Path | None, wanted: list[str]) -> dict[str, Path]:
    """Return the sets in `data` and the built-in lessons. Each name in `wanted` has to be among them."""
    sets = {}
    if data:
        sets = datasets.discover(data)
        if not sets:
            raise UsageError(f"{data} holds no set.", "See docs/benchmarks.md for the formats.")
    sets["lessons"] = datasets.LESSONS
    if unknown := set(wanted) - sets.keys():
        raise UsageError(f"There is no set {min(unknown)!r}.", f"The sets are: {', '.join(sets)}.")
    return sets


def _set_models(model: str | None, reranker: str | None) -> str:
    """Fetch the models, make them the settings, and return the embedding model's name."""
    store = ModelStore(app_dirs.models_folder())
    name = store.fetch(model)
    machine_settings.put("model", name)
    if reranker:
        machine_settings.put("reranker", store.fetch_reranker(reranker))
    return name


def _report_recall(
    sets: dict[str, Path], compared: dict[str, systems.System], work: Path, chart_file: Path | None
) -> None:
    results = {}
    for name, path in sets.items():
        results[name] = recall.measure(path, work, compared)
        print(recall.format_table({name: results[name]}), file=sys.stderr)
    print(recall.format_table(results), flush=True)
    if chart_file:
        chart_file.write_text(chart.draw(results), encoding="utf-8")
