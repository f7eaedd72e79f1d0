"""A project with some lessons, and Claude Code's tool calls in it, given to the real hooks."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vault_tools import Memory
from vault_tools.frontends.hooks import running
from vault_tools.local import hook_state
from verify.harness.json_lines import Row


class Answer(NamedTuple):
    """The ids of the lessons that a hook gave, and whether it denied the call."""

    lessons: set[str]
    is_held: bool


class Project:
    """A folder that is bound to a project, whose lessons were saved with `capture`."""

    def __init__(self, home: Path, slug: str, lessons: Iterable[Row]) -> None:
        self._folder = home / slug
        self._folder.mkdir()
        memory = Memory(pwd=self._folder, slug=slug)
        self._paths = {}
        for lesson in lessons:
            fields = {name: lesson[name] for name in ("title", "premise", "guidance", "why", "when")}
            self._paths[lesson["id"]] = memory.capture(**fields).path

    def before(self, conversation: str, call: Row) -> Answer:
        """Run the hook before a call, which has a `command`, or a `path` and perhaps a `text`."""
        return self._hook("before-tool", {"session_id": conversation, **self._tool(call)})

    def after(self, conversation: str, call: Row, error: str = "") -> Answer:
        """Run the hook after a call."""
        event = "PostToolUseFailure" if error else "PostToolUse"
        payload = {"session_id": conversation, "hook_event_name": event, "error": error, **self._tool(call)}
        return self._hook("after-tool", payload)

    def _tool(self, call: Row) -> Row:
        if "command" in call:
            return {"tool_name": "Bash", "tool_input": {"command": call["command"]}}
        arguments = {"file_path": str(self._folder / call["path"]), "new_string": call.get("text", "")}
        return {"tool_name": "Edit", "tool_input": arguments}

    def _hook(self, event: str, payload: Row) -> Answer:
        printed = running.answer(event, json.dumps({"cwd": str(self._folder), **payload}).encode(), {})
        if failure := hook_state.last_failure():
            raise SystemExit(f"The hook failed: {failure['message']}\n{payload}")
        given = {lesson for lesson, path in self._paths.items() if path in printed}
        return Answer(lessons=given, is_held='"permissionDecision": "deny"' in printed)
