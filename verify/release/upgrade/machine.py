"""A person's machine in a scratch folder: an empty HOME, two repositories, and whatever is installed."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# The installer needs these to reach the package index, as it does for the person who runs this check.
_KEPT_VARIABLES = ("PIP_", "UV_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_TIMEOUT_SECONDS = 1200
_HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


class CommandError(Exception):
    """A program failed. The message has its command line and its output."""


class Machine:
    """Runs programs under a HOME of its own. `shop` is a personal project, and `billing` is for work."""

    def __init__(self, scratch: Path) -> None:
        self.home = scratch / "home"
        self.vault = self.home / ".agents" / "memory"
        self.remote = scratch / "remote.git"
        self.shop = self.home / "shop"
        self.billing = self.home / "work" / "billing"
        kept = {name: value for name, value in os.environ.items() if name.upper().startswith(_KEPT_VARIABLES)}
        self._environment = {
            # Both installs share their downloads.
            "UV_CACHE_DIR": str(scratch / "uv"),
            **kept,
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(self.home / ".local" / "bin"), os.environ["PATH"]]),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "ORT_DISABLE_TELEMETRY": "1",
        }
        self.home.mkdir()
        self.run("git", "init", "--quiet", "--bare", "--initial-branch=main", self.remote)
        for project in (self.shop, self.billing):
            self.run("git", "init", "--quiet", project)

    def run(self, *command: str | Path, stdin: str = "") -> str:
        """Run a program, and return its output."""
        process = subprocess.run(
            command,
            cwd=self.home,
            env=self._environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_SECONDS,
        )
        if process.returncode:
            line = " ".join(map(str, command))
            raise CommandError(f"`{line}` exited with {process.returncode}: {process.stdout}{process.stderr}")
        return process.stdout

    def install(self, checkout: Path, *options: str) -> str:
        """Run a checkout's own `python3 install`, and return its output."""
        return self.run(sys.executable, checkout / "install", "--yes", *options)

    def memory(self, *arguments: str, project: Path | None = None) -> dict[str, Any]:
        """Run the installed `memory` for a project, by default the shop, and return its JSON result."""
        project = project or self.shop
        output = self.run("memory", *arguments, "--pwd", project, "--slug", project.name, "--json")
        result: dict[str, Any] = json.loads(output)
        return result

    def hook_commands(self, client: str) -> dict[str, list[str]]:
        """Return the commands in the settings of a client, by event."""
        hooks = json.loads((self.home / _HOOK_FILES[client]).read_text(encoding="utf-8"))["hooks"]
        return {
            event: [handler["command"] for group in groups for handler in group["hooks"]]
            for event, groups in hooks.items()
        }

    def send_event(self, event: str, conversation: str, **fields: object) -> str:
        """Run each of Claude Code's hooks for an event in the shop, and return all that they print."""
        payload = {"hook_event_name": event, "session_id": conversation, "cwd": str(self.shop), **fields}
        commands = self.hook_commands("claude")[event]
        return "".join(self.run("sh", "-c", command, stdin=json.dumps(payload)) for command in commands)

    def observations(self) -> str:
        """Return the text of what the `--observe` hooks have noted."""
        files = self.home.glob(".local/state/agent-memory/**/observations.jsonl")
        return "".join(file.read_text(encoding="utf-8") for file in files)
