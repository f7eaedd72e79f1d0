"""Installs the real clients and Agent Memory in a scratch folder, and runs them with only loopback. Linux."""

import argparse
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

from verify.harness.checkouts import ROOT
from verify.harness.homes import environment_for
from verify.harness.reports import report, summarize
from verify.integration.clients import lifecycle, offline, programs, team
from verify.integration.clients.machine import Machine

_SHOWN_CHARS = 600


def main() -> int:
    """Install Agent Memory, run the checks offline, and return 1 if any fails."""
    parser = argparse.ArgumentParser("python3 verify clients", description=__doc__)
    offline.add_options(parser)
    parser.add_argument("--team-only", action="store_true", help="run only the checks of a team's lesson")
    options = parser.parse_args()
    if options.offline_in:
        return _run_checks(options.offline_in, options.npm, options.team_only)
    with tempfile.TemporaryDirectory(prefix="memory-clients-") as scratch:
        _install(Path(scratch, "home"))
        return offline.run_again("verify.integration.clients", Path(scratch), options.npm)


def _install(home: Path) -> None:
    print("Installing Agent Memory ...", flush=True)
    command = [sys.executable, str(ROOT / "install"), "--yes", "--client", "none", "--model", "none"]
    subprocess.run(command, env=environment_for(home, model=None), check=True, stdout=subprocess.DEVNULL)


def _run_checks(scratch: Path, npm: Path, team_only: bool) -> int:
    offline.enable_loopback()
    machine = Machine(scratch, npm)
    for program in programs.PROGRAMS:
        print(machine.version(program))
    checks = team.checks(scratch / "team", npm, installed=machine.home / ".local/bin/memory")
    if not team_only:
        checks = chain(checks, lifecycle.checks(machine))
    outcomes = []
    for claim, holds in checks:
        outcomes.append(report(claim, holds))
        if not holds:
            print("--- last output:", Machine.last_output[-_SHOWN_CHARS:], sep="\n")
    return summarize(outcomes)


if __name__ == "__main__":
    sys.exit(main())
