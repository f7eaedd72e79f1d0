"""Runs the resident process's benchmark in a throwaway HOME. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from vault_tools.errors import VaultError
from vault_tools.local import machine_settings
from vault_tools.models.store import ModelStore
from vault_tools.vault import app_dirs, private_files
from verify.benchmarks.bench import datasets, vaults
from verify.benchmarks.resident import measuring


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser("python3 verify resident", description=__doc__)
    add = parser.add_argument
    add(
        "--data",
        type=Path,
        metavar="DIR",
        help="sets to take sentences from; without it, the built-in lessons",
    )
    add("--model", help="as for `memory model fetch`; without it, the default")
    add("--entries", type=int, default=10_000, metavar="N", help="the large vault has ten times as many")
    add("--rounds", type=int, default=41, metavar="N", help="how often each command is timed")
    add("--queries", type=int, default=300, metavar="N")
    options = parser.parse_args(argv)
    if min(options.entries, options.queries) < 20 or options.rounds < 1 or sys.platform != "linux":
        parser.error("it needs Linux, 20 entries, 20 queries and one round at least")
    theirs = ("XDG_", "AGENT_MEMORY_", "PYTHONDONTWRITEBYTECODE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    with tempfile.TemporaryDirectory(prefix="memory-resident-") as work:
        ours = {"HOME": work, "PYTHONPYCACHEPREFIX": f"{work}/compiled", "AGENT_MEMORY_REQUIRE_SERVER": "1"}
        with patch.dict(os.environ, kept | ours, clear=True):
            try:
                return _run(options, Path(work))
            except VaultError as error:
                print(error, file=sys.stderr)
                return error.exit_code


def _run(options: argparse.Namespace, work: Path) -> int:
    sets = datasets.discover(options.data) if options.data else {}
    prose = vaults.Prose([*sets.values(), datasets.LESSONS])
    with private_files.editing_json(machine_settings.settings_file()) as settings:
        settings["model"] = model = ModelStore(app_dirs.models_folder()).fetch(options.model)
    print(
        f"Model {model}; Python {platform.python_version()}; {platform.machine()}, {os.cpu_count()} cores\n"
    )
    rows = measuring.measure(work, prose, options.entries, options.rounds, options.queries)
    print("| Measured | Value | Against | Ratio | Target |\n" + "| --- " * 5 + "|", *rows, sep="\n")
    return int(any(row.is_missed for row in rows))


sys.exit(main(sys.argv[1:]))
