import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vault_tools.commands.table import COMMANDS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and mounts where it may")

# They need a person, and write nothing to a vault; or nothing but what a listed operation writes.
READS = (
    "review",
    "ask",
    "project list",
    "workspace list",
    "config get",
    "model status",
    "verify",
    "team list",
)
OPENS = ("restricted list", "restricted read", "restricted search", "reflect prepare", "replay")
WAYS_IN = (
    "browse",
    "task",
    "mcp",
    "serve",
    "reflect run",
    *(name for name, row in COMMANDS.items() if row.is_hook),
)
ELSEWHERE = ("export", "procedure export", "restricted key export", "run-checks", "model fetch")
SET_UP = ("install", "uninstall", "team trust", "team untrust", "team mute")


def test_every_write_has_a_case():
    from verify.reliability.crash.cases import CASES

    writes = {name for name, row in COMMANDS.items() if row.level != "R"}
    covered = {name.partition(",")[0] for name in CASES}
    assert writes - covered == {*READS, *OPENS, *WAYS_IN, *ELSEWHERE, *SET_UP}


@pytest.mark.usefixtures("model")
def test_a_short_run_finds_no_fault():
    """In a process of its own, since the threads of earlier tests would not survive its forks."""
    cases = [f"--case={name}" for name in ("save", "import", "sync", "forget", "search")]
    command = [sys.executable, "-m", "verify.reliability.crash", "--kills=10", "--seed=1", *cases]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(fault in done.stdout for fault in ("kill with server", "full disk", "short model"))


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_an_acknowledged_write_survives_a_power_cut():
    cases = [f"--case={name}" for name in ("remember, the first sealed", "import", "sync", "forget")]
    command = [sys.executable, "-m", "verify.reliability.crash", "--power", "--cuts=1", *cases]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "power cut after the answer: whole" in done.stdout
