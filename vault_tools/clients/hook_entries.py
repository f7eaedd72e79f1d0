"""The hooks that a client runs, as entries of its settings."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from vault_tools.clients import launcher
from vault_tools.clients.parts import Entry

_TIMEOUT_SECONDS = 15


class Hook(NamedTuple):
    """On the client's `event`, it runs `memory hook NAME`."""

    event: str
    name: str

    @property
    def command(self) -> str:
        """The shell command, which exits 0 even if the launcher is gone."""
        command = f"{launcher.shell_word()} hook {self.name}"
        if os.name == "nt":
            return command
        return f"{command} || true"


CONTEXT_HOOKS = (Hook("SessionStart", "session-start"), Hook("UserPromptSubmit", "prompt"))
OBSERVING_HOOKS = (Hook("UserPromptSubmit", "observe"), Hook("PostToolUse", "observe"))
# Claude Code alone has another event for a tool call that failed.
OBSERVING_FAILURES = Hook("PostToolUseFailure", "observe")


def wanted_hooks(observe: bool) -> list[Hook]:
    """Return the hooks that both Claude Code and Codex get."""
    hooks = list(CONTEXT_HOOKS)
    if observe:
        hooks += OBSERVING_HOOKS
    return hooks


def as_entries(hooks: Iterable[Hook]) -> tuple[Entry, ...]:
    """Return each hook as a group of its own under its event."""
    entries = []
    for hook in hooks:
        handler = {"type": "command", "command": hook.command, "timeout": _TIMEOUT_SECONDS}
        entries.append(Entry(("hooks", hook.event), {"hooks": [handler]}, listed=True))
    return tuple(entries)
