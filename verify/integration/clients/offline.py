"""Runs a check a second time, with no network but loopback, once the clients have been fetched."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from verify.integration.clients import programs


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add `--npm`, and the hidden option that gives the second run its scratch folder."""
    parser.add_argument("--npm", type=Path, metavar="FOLDER", help="keep the clients here between runs")
    parser.add_argument("--offline-in", type=Path, help=argparse.SUPPRESS)


def run_again(module: str, scratch: Path, npm: Path | None) -> int:
    """Fetch the clients, run `module` offline with this run's arguments, and return its exit code."""
    npm = (npm or scratch / "npm").resolve()
    programs.fetch(npm)
    command = ["unshare", "--net"]
    if os.getuid():
        command.append("--map-root-user")
    command += [sys.executable, "-m", module, *sys.argv[1:], f"--npm={npm}", f"--offline-in={scratch}"]
    return subprocess.run(command).returncode


def enable_loopback() -> None:
    """Bring up the loopback interface, which is down in a new network namespace."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
