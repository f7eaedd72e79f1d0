"""`memory serve` as a systemd user unit or a launchd agent."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

from vault_tools.clients import launcher
from vault_tools.clients.parts import Part
from vault_tools.errors import UsageError

_NAME = "agent-memory"
_UNIT = """\
[Unit]
Description=Agent Memory

[Service]
ExecStart="{launcher}" serve
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""


def part() -> Part:
    if os.name == "nt":
        raise UsageError("--service needs systemd or launchd.", "Leave it out: everything works without it.")
    if sys.platform == "darwin":
        job = {
            "Label": _NAME,
            "ProgramArguments": [str(launcher.path()), "serve"],
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
        }
        file = Path.home() / "Library" / "LaunchAgents" / f"{_NAME}.plist"
        return Part(file, "service", "file", plistlib.dumps(job).decode())
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    program = str(launcher.path()).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return Part(
        config / "systemd" / "user" / f"{_NAME}.service", "service", "file", _UNIT.format(launcher=program)
    )


def start() -> str | None:
    """Start or restart it, now and at each login. Returns what is left to do if that fails."""
    if sys.platform == "darwin":
        stop()
        commands = [["launchctl", "bootstrap", f"gui/{os.getuid()}", str(part().path)]]
    else:
        verbs = (["daemon-reload"], ["enable", _NAME], ["restart", _NAME])
        commands = [["systemctl", "--user", *verb] for verb in verbs]
    if problem := next(filter(None, map(_run, commands)), None):
        return f"The service did not start ({problem}). Run: {' && '.join(map(' '.join, commands))}"
    return None


def stop() -> None:
    if sys.platform == "darwin":
        _run(["launchctl", "bootout", f"gui/{os.getuid()}/{_NAME}"])
    else:
        _run(["systemctl", "--user", "disable", "--now", _NAME])


def _run(command: list[str]) -> str | None:
    try:
        ran = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (" ".join(ran.stderr.split()) or f"exit {ran.returncode}") if ran.returncode else None
