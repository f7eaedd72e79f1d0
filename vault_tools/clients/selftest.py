"""Tries an installed `memory` as a user would, in a vault that is thrown away."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError


def command_of(python: Path) -> list[str]:
    return [str(python), "-E", "-P", "-m", "vault_tools"]


def call(command: list[str], *arguments: str, environment: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The command's JSON result. Its error is raised here, and its progress goes to our terminal."""
    ran = subprocess.run(
        [*command, *arguments, "--json"], env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    try:
        result: dict[str, Any] = json.loads(ran.stdout)
    except ValueError:
        message = f"`memory {arguments[0]}` exited with {ran.returncode} and no result."
        raise VaultError("install_failed", message, "Run `python3 install` in a checkout again.") from None
    if not result["ok"]:
        raise VaultError(*(result["error"][key] for key in ("code", "message", "hint")))
    return result


class Trial:
    def __init__(self, command: list[str], home: Path, model: str) -> None:
        self.command, self.project = command, home / "project"
        self.project.mkdir()
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "AGENT_MEMORY_", "GROK_"))}
        homes = dict.fromkeys(("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home))
        self.environment = {**kept, **homes, "AGENT_MEMORY_MODEL": model}

    def __call__(self, *arguments: str) -> dict[str, Any]:
        scope = ("--pwd", str(self.project), "--slug", "trial")
        return call(self.command, *arguments, *scope, environment=self.environment)

    def hook(self, event: str, payload: str) -> "subprocess.CompletedProcess[str]":
        command = [*self.command, "hook", event]
        return subprocess.run(
            command, env=self.environment, input=payload, capture_output=True, encoding="utf-8"
        )


@contextmanager
def trial(command: list[str], model: str) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        yield Trial(command, Path(home), model)


LESSON = {
    "title": "Install with pnpm",
    "premise": "The repository pins pnpm.",
    "guidance": "Run `pnpm install`, never `npm install`.",
    "why": "npm wrote a second lock file and CI failed.",
}


CAPTURE = ("capture", *(word for name, text in LESSON.items() for word in (f"--{name}", text)))


SEARCH = ("search", "install", "dependencies", "lockfile")


def _finds(memory: Trial) -> bool:
    path = memory(*CAPTURE)["path"]
    return [hit["path"] for hit in memory(*SEARCH)["hits"]] == [path]


def _holds_back(memory: Trial) -> bool:
    candidate = memory("propose", "--text", "Staging runs in Frankfurt.")["path"]
    is_hidden = not memory("search", "Frankfurt")["hits"]
    memory("review", "accept", candidate)
    return is_hidden and bool(memory("search", "Frankfurt")["hits"])


def _refuses_stale(memory: Trial) -> bool:
    try:
        memory("save", "--path", "README.md", "--base", "0" * 40, "--content", "Mine.", "--reason", "A test.")
    except VaultError as error:
        return error.code == "stale"
    return False


def _hands_over(memory: Trial) -> bool:
    memory("handoff", "write", "--content", "Next: wire up the retry queue.")
    return any("retry queue" in file["text"] for file in memory("handoff", "read")["files"])


def _injects(memory: Trial) -> bool:
    payload = json.dumps({"cwd": str(memory.project), "prompt": "install the packages with npm"})
    return all(
        LESSON["guidance"] in memory.hook(event, payload).stdout for event in ("session-start", "prompt")
    )


def _never_blocks(memory: Trial) -> bool:
    ran = memory.hook("prompt", "{not JSON")
    return (ran.returncode, ran.stdout) == (0, "")


CHECKS: dict[str, Callable[[Trial], bool]] = {
    "a captured lesson is found": _finds,
    "a proposal waits for a yes": _holds_back,
    "a stale save is refused": _refuses_stale,
    "a handoff is read back": _hands_over,
    "the hooks give the lesson": _injects,
    "a hook survives bad input": _never_blocks,
}
