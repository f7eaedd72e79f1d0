"""What a working installation does. The checks run in order, in one temporary vault."""

import json
from collections.abc import Callable

from vault_tools.clients.trial import CAPTURE, LESSON, SEARCH, Trial
from vault_tools.errors import VaultError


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
