"""The hooks that each client runs, and their form in its settings."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from vault_tools.clients import launcher
from vault_tools.clients.parts import Entry

_TIMEOUT_SECONDS = 15
_MILLISECONDS_PER_SECOND = 1000


class Hook(NamedTuple):
    """On the client's `event`, for the tools that `matcher` selects, it runs our hook with `arguments`."""

    event: str
    arguments: str
    matcher: str = ""

    @property
    def command(self) -> str:
        """The shell command, which exits 0 even if the launcher is gone. On Windows it is for PowerShell."""
        if launcher.is_windows():
            return f"try {{ & {launcher.powershell_word()} hook {self.arguments} }} catch {{ }}; exit 0"
        return f"{launcher.shell_word()} hook {self.arguments} || true"


def claude_hooks(observe: bool) -> list[Hook]:
    """Return Claude Code's hooks. Grok and Cursor run them too, and map the tools' names to their own."""
    changing_tools = "Bash|Edit|Write|MultiEdit|NotebookEdit"
    return [
        *_context_hooks("UserPromptSubmit", observe),
        Hook("PreToolUse", "before-tool", changing_tools),
        Hook("PostToolUse", _after_tool(observe), f"{changing_tools}|Read"),
        Hook("PostToolUseFailure", _after_tool(observe), "Bash"),
        Hook("SubagentStart", "subagent-start"),
    ]


def codex_hooks(observe: bool) -> list[Hook]:
    """Return Codex's hooks. It reads files through its shell, and has no event for a failure."""
    tools = "Bash|apply_patch"
    return [
        *_context_hooks("UserPromptSubmit", observe),
        Hook("PreToolUse", "before-tool", tools),
        Hook("PostToolUse", _after_tool(observe), tools),
        Hook("SubagentStart", "subagent-start"),
    ]


def copilot_hooks(observe: bool) -> list[Hook]:
    """Return Copilot CLI's hooks. Under Claude Code's event names, it sends Claude Code's fields."""
    hooks = [
        *_context_hooks("UserPromptSubmit", observe),
        Hook("PreToolUse", "before-tool", "Bash|Edit|Write"),
        Hook("PostToolUse", _after_tool(observe), "Bash|Edit|Write|Read"),
    ]
    return _for_client("copilot", hooks)


def gemini_hooks(observe: bool) -> list[Hook]:
    """Return Gemini CLI's hooks. Its matchers would also match a part of a name."""
    changing_tools = "run_shell_command|write_file|replace"
    hooks = [
        *_context_hooks("BeforeAgent", observe),
        Hook("BeforeTool", "before-tool", f"^({changing_tools})$"),
        Hook("AfterTool", _after_tool(observe), f"^({changing_tools}|read_file)$"),
    ]
    return _for_client("gemini", hooks)


def cursor_hooks(observe: bool) -> list[Hook]:
    """Return Cursor's hooks, which are those around a tool call."""
    hooks = [
        Hook("preToolUse", "before-tool", "Shell|Write"),
        Hook("postToolUse", _after_tool(observe), "Shell|Write|Read"),
        Hook("postToolUseFailure", _after_tool(observe), "Shell"),
    ]
    return _for_client("cursor", hooks)


def as_entries(hooks: Iterable[Hook], timeout: int = _TIMEOUT_SECONDS) -> list[Entry]:
    """Return each hook as a group of its own under its event, as most clients keep them."""
    return [_as_group(hook, {"command": hook.command, "timeout": timeout}) for hook in hooks]


def as_claude_entries(hooks: Iterable[Hook], is_shared: bool) -> list[Entry]:
    """Return the hooks for Claude Code, which on Windows has no shell that can be counted on.

    There it gets a list of arguments, unless its file `is_shared` with a client that knows no such list.
    """
    if not launcher.is_windows():
        return as_entries(hooks)
    entries = []
    for hook in hooks:
        handler: dict[str, Any] = {"command": str(launcher.path()), "args": ["hook", *hook.arguments.split()]}
        if is_shared:
            handler = {"command": hook.command, "shell": "powershell"}
        entries.append(_as_group(hook, {**handler, "timeout": _TIMEOUT_SECONDS}))
    return entries


def as_gemini_entries(hooks: Iterable[Hook]) -> list[Entry]:
    """Return the hooks for Gemini CLI, whose timeouts are in milliseconds."""
    return as_entries(hooks, timeout=_TIMEOUT_SECONDS * _MILLISECONDS_PER_SECOND)


def as_cursor_entries(hooks: Iterable[Hook]) -> list[Entry]:
    """Return the hooks for Cursor, which has no groups."""
    entries = [Entry(("version",), 1, stays=True)]
    for hook in hooks:
        entries.append(Entry(("hooks", hook.event), _as_handler(hook), listed=True))
    return entries


def as_copilot_file(hooks: Iterable[Hook]) -> str:
    """Return a file of hooks for Copilot CLI.

    It denies a call if its hook fails, so even on Windows a shell has to stand between them.
    """
    by_event: dict[str, list[dict[str, Any]]] = {}
    for hook in hooks:
        by_event.setdefault(hook.event, []).append(_as_handler(hook))
    return json.dumps({"version": 1, "hooks": by_event}, indent=2, ensure_ascii=False) + "\n"


def _context_hooks(prompt_event: str, observe: bool) -> list[Hook]:
    hooks = [Hook("SessionStart", "session-start"), Hook(prompt_event, "prompt")]
    if observe:
        hooks.append(Hook(prompt_event, "observe"))
    return hooks


def _after_tool(observe: bool) -> str:
    return "after-tool --observe" if observe else "after-tool"


def _for_client(name: str, hooks: list[Hook]) -> list[Hook]:
    """Return the hooks with the option that makes them answer in that client's form."""
    return [hook._replace(arguments=f"{hook.arguments} --client {name}") for hook in hooks]


def _as_group(hook: Hook, handler: dict[str, Any]) -> Entry:
    group = {**_matcher_field(hook), "hooks": [{"type": "command", **handler}]}
    return Entry(("hooks", hook.event), group, listed=True)


def _as_handler(hook: Hook) -> dict[str, Any]:
    return {**_matcher_field(hook), "type": "command", "command": hook.command, "timeout": _TIMEOUT_SECONDS}


def _matcher_field(hook: Hook) -> dict[str, str]:
    return {"matcher": hook.matcher} if hook.matcher else {}
