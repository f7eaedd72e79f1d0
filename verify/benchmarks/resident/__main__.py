"""Runs the resident process's benchmark in a throwaway HOME. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from vault_tools.errors import VaultError
from vault_tools.frontends.resident import client
from vault_tools.local import machine_settings
from vault_tools.models.store import ModelStore
from vault_tools.vault import app_dirs, private_files
from verify.benchmarks.bench import datasets
from verify.benchmarks.bench.vaults import Prose
from verify.benchmarks.resident import measuring, rows
from verify.benchmarks.speedup import installs

# With fewer entries a query may find nothing, and fewer queries have no 95th percentile.
_LEAST_COUNT = 20
# These would lead out of the throwaway HOME, or make every command compile its modules.
_DROPPED_VARIABLES = ("XDG_", "AGENT_MEMORY_", "PYTHONDONTWRITEBYTECODE")


def main(argv: list[str]) -> int:
    """Print the table of measurements, and return 1 if one is over its target."""
    options = _parse_options(argv)
    with tempfile.TemporaryDirectory(prefix="memory-resident-") as folder:
        work = Path(folder).resolve()
        # Installing needs the person's own settings for pip, so it comes before HOME changes.
        first_python = (options.first or installs.install_first_release(work / "first-release")).absolute()
        with patch.dict(os.environ, _environment(work), clear=True):
            try:
                return _run(options, work, first_python)
            except VaultError as error:
                print(error, file=sys.stderr)
                return error.exit_code


def _parse_options(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python3 verify resident", description=__doc__)
    add = parser.add_argument
    add("--first", type=Path, metavar="PYTHON", help="the first release's Python, to save installing it")
    add("--model", help="as for `memory model fetch`; without it, the default")
    add("--data", type=Path, metavar="DIR", help="sets to take sentences from, besides the built-in lessons")
    add("--entries", type=int, default=10_000, metavar="N", help="the large vault has ten times as many")
    add("--rounds", type=int, default=41, metavar="N", help="how often each command is timed")
    add("--queries", type=int, default=300, metavar="N", help="how many queries each vault is asked")
    options = parser.parse_args(argv)
    if sys.platform != "linux":
        parser.error("it needs Linux, where a process's peak memory can be read")
    if min(options.entries, options.queries) < _LEAST_COUNT or options.rounds < 1:
        parser.error(f"it needs {_LEAST_COUNT} entries, {_LEAST_COUNT} queries and one round at least")
    if options.first and not options.first.with_name("memory").is_file():
        parser.error(f"there is no `memory` command beside {options.first}")
    return options


def _environment(home: Path) -> dict[str, str]:
    """Return an environment in which a command fails unless a resident process takes it."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
    return kept | {"HOME": str(home), "PYTHONPYCACHEPREFIX": str(home / "compiled"), client.REQUIRE: "1"}


def _run(options: argparse.Namespace, work: Path, first_python: Path) -> int:
    sets = datasets.discover(options.data) if options.data else {}
    prose = Prose([*sets.values(), datasets.LESSONS])
    model = ModelStore(app_dirs.models_folder()).fetch(options.model)
    with private_files.editing_json(machine_settings.settings_file()) as settings:
        settings["model"] = model
    print(f"Model {model}; Python {platform.python_version()}; {platform.machine()}, {os.cpu_count()} cores")
    print(f"\n{rows.HEADING}", flush=True)

    sizes = measuring.Sizes(entries=options.entries, rounds=options.rounds, queries=options.queries)
    is_missed = False
    for row in measuring.measure(work, prose, first_python, sizes):
        print(row, flush=True)
        is_missed |= row.is_missed
    return int(is_missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
