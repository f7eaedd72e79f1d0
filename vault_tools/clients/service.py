"""Keeps `memory serve` running, as a systemd user unit or a launchd agent."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

from vault_tools.clients import launcher
from vault_tools.clients.parts import Part
from vault_tools.errors import UsageError

_NAME = "agent-memory"
# A service manager that hangs must not hold up the installation.
_TIMEOUT_SECONDS = 30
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


def definition() -> Part:
    """Return the file that defines the service on this system."""
    if os.name == "nt":
        raise UsageError("--service needs systemd or launchd.", "Leave it out: everything works without it.")
    if sys.platform == "darwin":
        return _launchd_agent()
    return _systemd_unit()


def start() -> str | None:
    """Start or restart the service, now and at each login. Return what is left to do if that fails."""
    if sys.platform == "darwin":
        stop()
        commands = [["launchctl", "bootstrap", f"gui/{os.getuid()}", str(definition().path)]]
    else:
        commands = [
            ["systemctl", "--user", "daemon-reload"],
            ["systemctl", "--user", "enable", _NAME],
            ["systemctl", "--user", "restart", _NAME],
        ]
    for command in commands:
        failure = _run(command)
        if failure:
            by_hand = " && ".join(" ".join(words) for words in commands)
            return f"The service did not start ({failure}). Run: {by_hand}"
    return None


def stop() -> None:
    """Stop the service if it runs, and keep it from starting at login."""
    if sys.platform == "darwin":
        _run(["launchctl", "bootout", f"gui/{os.getuid()}/{_NAME}"])
    else:
        _run(["systemctl", "--user", "disable", "--now", _NAME])


def _launchd_agent() -> Part:
    job = {
        "Label": _NAME,
        "ProgramArguments": [str(launcher.path()), "serve"],
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    file = Path.home() / "Library" / "LaunchAgents" / f"{_NAME}.plist"
    return Part(path=file, what="service", form="file", text=plistlib.dumps(job).decode())


def _systemd_unit() -> Part:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    file = config / "systemd" / "user" / f"{_NAME}.service"
    escaped = str(launcher.path()).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return Part(path=file, what="service", form="file", text=_UNIT.format(launcher=escaped))


def _run(command: list[str]) -> str | None:
    """Run a command of the service manager, and return why it failed, if it did."""
    try:
        process = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if process.returncode == 0:
        return None
    return " ".join(process.stderr.split()) or f"exit {process.returncode}"
