"""Installs the first release in an empty HOME, uses it, updates it to this checkout, and checks the result.

It needs this repository's history and the package index. With uv on PATH the installs are quick.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from verify.harness.checkouts import FIRST_RELEASE, ROOT, check_out_first_release
from verify.harness.reports import report
from verify.release.upgrade import checks, first_use
from verify.release.upgrade.machine import CommandError, Machine

# All that it could set up.
_CLIENTS = "claude,codex,grok,gemini,cursor,opencode"


def main(argv: list[str]) -> int:
    """Run the update, and return 1 if any check fails."""
    parser = argparse.ArgumentParser("python3 verify upgrade", description=__doc__)
    parser.add_argument("--model", default="none", metavar="FOLDER", help="a search model (default: none)")
    parser.add_argument("--keep", action="store_true", help="leave the scratch folder, to look into it")
    options = parser.parse_args(argv)
    model = options.model
    if model != "none":
        model = str(Path(model).resolve())
    try:
        if options.keep:
            scratch = tempfile.mkdtemp(prefix="memory-upgrade-")
            print(f"Working in {scratch}", flush=True)
            return _try_update(Path(scratch).resolve(), model)
        with tempfile.TemporaryDirectory(prefix="memory-upgrade-") as scratch:
            return _try_update(Path(scratch).resolve(), model)
    except CommandError as error:
        sys.exit(str(error))


def _try_update(scratch: Path, model: str) -> int:
    machine = Machine(scratch)
    print(f"Installing and using {FIRST_RELEASE} ...", flush=True)
    _install_first_release(machine, scratch / "first-release", model)
    first_use.store_one_of_everything(machine)
    vault_before = _describe_vault(machine)
    mode_before = _search_mode(machine)

    print("Updating ...", flush=True)
    machine.install(ROOT)
    outcomes = [
        report("the update changes nothing in the vault", _describe_vault(machine) == vault_before),
        report(f"search is still {mode_before}", _search_mode(machine) == mode_before),
    ]
    for name, check in checks.CHECKS.items():
        try:
            outcomes.append(report(name, check(machine)))
        except CommandError as error:
            outcomes.append(report(f"{name}: {error}", holds=False))
    return 0 if all(outcomes) else 1


def _install_first_release(machine: Machine, checkout: Path, model: str) -> None:
    check_out_first_release(checkout)
    first_use.write_own_settings(machine)
    machine.install(checkout, "--observe", "--mcp", "--client", _CLIENTS, "--model", model)


def _describe_vault(machine: Machine) -> str:
    """Return the vault's commit, and each file that differs from it."""
    return machine.run("git", "-C", machine.vault, "status", "--porcelain=v2", "--branch")


def _search_mode(machine: Machine) -> str:
    mode: str = machine.memory("search", "pnpm")["mode"]
    return mode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
