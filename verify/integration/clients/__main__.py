"""Installs the real clients and Agent Memory in a scratch folder, and runs them with only loopback. Linux."""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

from verify.integration.clients import programs, story, team
from verify.integration.clients.desk import Desk

ROOT = Path(__file__).resolve().parents[3]


def main() -> int:
    parser = argparse.ArgumentParser("python3 verify clients", description=__doc__)
    parser.add_argument("--npm", type=Path, metavar="FOLDER", help="keep the clients here between runs")
    parser.add_argument("--team-only", action="store_true", help="run only the story of a team's lesson")
    parser.add_argument("--offline-in", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.offline_in:
        return _drive(options.offline_in, options.npm, options.team_only)
    with tempfile.TemporaryDirectory(prefix="memory-clients-") as scratch:
        npm = (options.npm or Path(scratch, "npm")).resolve()
        programs.fetch(npm)
        print("Installing Agent Memory ...", flush=True)
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("XDG_", "AGENT_MEMORY_"))
        }
        install = [sys.executable, str(ROOT / "install"), "--yes", "--client", "none", "--model", "none"]
        subprocess.run(
            install, env={**kept, "HOME": f"{scratch}/home"}, check=True, stdout=subprocess.DEVNULL
        )
        isolated = ["unshare", "--net"]
        if os.getuid():
            isolated.append("--map-root-user")
        again = [
            sys.executable,
            "-m",
            "verify.integration.clients",
            "--npm",
            str(npm),
            "--offline-in",
            scratch,
        ]
        if options.team_only:
            again.append("--team-only")
        return subprocess.run([*isolated, *again]).returncode


def _drive(scratch: Path, npm: Path, team_only: bool) -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    desk = Desk(scratch, npm)
    outcomes = []
    print(*map(desk.version, programs.PROGRAMS), sep="\n")
    checks = team.checks(scratch / "team", npm, installed=desk.home / ".local/bin/memory")
    if not team_only:
        checks = chain(checks, story.checks(desk))
    for name, holds in checks:
        print("ok  " if holds else "FAIL", name, flush=True)
        if not holds:
            print("--- last output:", desk.log[-600:], sep="\n")
        outcomes.append(holds)
    print(f"{sum(outcomes)} of {len(outcomes)} checks passed.")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
