"""Tries an installed `memory` as a user would, in a vault that is thrown away."""

import json
import os
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError

_GUIDANCE = "Run `pnpm install`, never `npm install`."
# The arguments that save a lesson, and those that must then find it.
CAPTURE = (
    "capture",
    *("--title", "Install with pnpm"),
    *("--premise", "The repository pins pnpm."),
    *("--guidance", _GUIDANCE),
    *("--why", "npm wrote a second lock file and CI failed."),
)
SEARCH = ("search", "install", "dependencies", "lockfile")
# The option that aims the lesson, a command that it must then hold, and one that it must let pass.
TRIGGER = ("--when", "run:npm install|i|ci")
WRONG_COMMAND = "npm install left-pad"
RIGHT_COMMAND = "pnpm add left-pad"

_NO_SUCH_REVISION = "0" * 40
# These would lead back to the person's own vault and settings, or change what a hook does.
_DROPPED_VARIABLES = ("XDG_", "AGENT_MEMORY_", "GROK_")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA")


class TemporaryHome:
    """Runs `command` for one project under another HOME, which has a vault of its own."""

    def __init__(self, command: list[str], folder: Path, model: str) -> None:
        self._command = command
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)
        }
        self._environment.update(dict.fromkeys(_HOME_VARIABLES, str(folder)))
        self._environment["AGENT_MEMORY_MODEL"] = model
        self.project = folder / "project"
        self.project.mkdir()

    def run(self, *arguments: str) -> dict[str, Any]:
        """Run a command on the project, and return its JSON result."""
        scope = ("--pwd", str(self.project), "--slug", "trial")
        return run_json(self._command, *arguments, *scope, environment=self._environment)

    def run_hook(self, event: str, payload: str) -> "subprocess.CompletedProcess[str]":
        """Run a hook as a client would, with `payload` as its input."""
        command = [*self._command, "hook", event]
        return subprocess.run(
            command, env=self._environment, input=payload, capture_output=True, encoding="utf-8"
        )

    def reason_to_hold(self, shell_command: str) -> str | None:
        """Return what an agent is told in place of running a command, or None if the command may run."""
        payload = {
            "hook_event_name": "PreToolUse",
            # A lesson fires once in a conversation, so a second call in the same one would prove nothing.
            "session_id": str(uuid.uuid4()),
            "cwd": str(self.project),
            "tool_name": "Bash",
            "tool_input": {"command": shell_command},
        }
        output = self.run_hook("before-tool", json.dumps(payload)).stdout
        answer: dict[str, str] = json.loads(output or "{}").get("hookSpecificOutput", {})
        if answer.get("permissionDecision") != "deny":
            return None
        return answer["permissionDecisionReason"]


@contextmanager
def temporary_home(command: list[str], model: str) -> Iterator[TemporaryHome]:
    """Yield a new `TemporaryHome`, and delete it afterwards."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield TemporaryHome(command, Path(folder), model)


def run_json(
    command: list[str], *arguments: str, environment: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Run `memory` and return its JSON result. Its error is raised here, and its progress is shown."""
    process = subprocess.run(
        [*command, *arguments, "--json"], env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    try:
        result: dict[str, Any] = json.loads(process.stdout)
    except ValueError:
        message = f"`memory {arguments[0]}` exited with {process.returncode} and no result."
        raise VaultError("install_failed", message, "Run `python3 install` in a checkout again.") from None
    if not result["ok"]:
        error = result["error"]
        raise VaultError(error["code"], error["message"], error["hint"])
    return result


def _finds_a_lesson(home: TemporaryHome) -> bool:
    path = home.run(*CAPTURE)["path"]
    return [hit["path"] for hit in home.run(*SEARCH)["hits"]] == [path]


def _holds_back_a_proposal(home: TemporaryHome) -> bool:
    candidate = home.run("propose", "--text", "Staging runs in Frankfurt.")["path"]
    hits_before = home.run("search", "Frankfurt")["hits"]
    home.run("review", "accept", candidate)
    hits_after = home.run("search", "Frankfurt")["hits"]
    return not hits_before and bool(hits_after)


def _refuses_a_stale_save(home: TemporaryHome) -> bool:
    stale_target = ("--path", "README.md", "--base", _NO_SUCH_REVISION)
    try:
        home.run("save", *stale_target, "--content", "Mine.", "--reason", "A test.")
    except VaultError as error:
        return error.code == "stale"
    return False


def _reads_back_a_handoff(home: TemporaryHome) -> bool:
    home.run("handoff", "write", "--content", "Next: wire up the retry queue.")
    return any("retry queue" in file["text"] for file in home.run("handoff", "read")["files"])


def _hooks_give_the_lesson(home: TemporaryHome) -> bool:
    payload = json.dumps({"cwd": str(home.project), "prompt": "install the packages with npm"})
    return all(_GUIDANCE in home.run_hook(event, payload).stdout for event in ("session-start", "prompt"))


def _holds_only_the_wrong_command(home: TemporaryHome) -> bool:
    for hit in home.run(*SEARCH, "--kind", "lesson")["hits"]:
        home.run("set", hit["path"], "--base", hit["revision"], *TRIGGER)
    reason = home.reason_to_hold(WRONG_COMMAND) or ""
    return _GUIDANCE in reason and home.reason_to_hold(RIGHT_COMMAND) is None


def _hook_survives_bad_input(home: TemporaryHome) -> bool:
    process = home.run_hook("prompt", "{not JSON")
    return process.returncode == 0 and process.stdout == ""


# They run in this order in one home: the hooks give the lesson that the first check saved.
CHECKS: dict[str, Callable[[TemporaryHome], bool]] = {
    "a captured lesson is found": _finds_a_lesson,
    "a proposal waits for a yes": _holds_back_a_proposal,
    "a stale save is refused": _refuses_a_stale_save,
    "a handoff is read back": _reads_back_a_handoff,
    "the hooks give the lesson": _hooks_give_the_lesson,
    "a wrong command is held, and the right one passes": _holds_only_the_wrong_command,
    "a hook survives bad input": _hook_survives_bad_input,
}
