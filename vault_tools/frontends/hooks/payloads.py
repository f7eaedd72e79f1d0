"""Reads the JSON that each client gives to a hook."""

import json
import os
import re

from vault_tools.triggers import patches
from vault_tools.triggers.calls import ToolCall

_SHELL_TOOLS = ("bash", "shell", "run_terminal_command", "run_shell_command")
_WRITING_TOOLS = (
    *("write", "edit", "multiedit", "notebookedit", "apply_patch"),
    *("search_replace", "write_file", "replace", "create"),
)
_READING_TOOLS = ("read", "read_file", "view")

_PATH_FIELDS = ("file_path", "path", "notebook_path", "target_file")
_NEW_TEXT_FIELDS = ("content", "contents", "file_text", "new_string", "new_str", "new_source")
# Where a payload has a call's result or its error, and where an object in such a place has the text.
_RESULT_FIELDS = ("tool_response", "tool_result", "error", "error_message")
_OUTPUT_FIELDS = (
    *("stdout", "stderr", "output", "output_for_prompt"),
    *("text_result_for_llm", "llmContent", "error", "message"),
)

Fields = dict[str, object]


class Payload:
    """One hook's input."""

    def __init__(self, data: bytes) -> None:
        self._fields = _parse_object(data.decode("utf-8-sig", "replace"))
        # Cursor gives `cwd` only with some events.
        roots = _texts(self._fields.get("workspace_roots"))
        self.cwd = self.text("cwd") or "".join(roots[:1])
        if not self.cwd:
            raise ValueError("Its input was not a JSON object with a `cwd`.")

    def text(self, *names: str) -> str:
        """Return the first of these fields that holds some text."""
        return _first_text(self._fields, names)

    def has(self, name: str) -> bool:
        """Return whether it has a field."""
        return name in self._fields

    @property
    def conversation(self) -> str:
        """The id of the client's session."""
        return self.text("session_id", "conversation_id")

    @property
    def agent(self) -> str:
        """The id of the subagent that the event is about. Grok gives only its type."""
        return self.text("agent_id", "subagentType")

    @property
    def exit_code(self) -> object:
        """A shell command's exit code. For a failure, Claude Code gives it only in the error's text."""
        if self.text("hook_event_name") != "PostToolUseFailure":
            return _as_object(self._fields.get("tool_response")).get("exit_code")
        found = re.match(r"Exit code (\d{1,3})", self.text("error"))
        return int(found[1]) if found else 1

    def tool_call(self) -> ToolCall:
        """Return what the tool runs, writes or reads. A tool that we do not know does none of these."""
        tool = self.text("tool_name").lower() or "shell"
        given = self._fields.get("tool_input")
        arguments = _as_object(given)
        if tool not in (*_SHELL_TOOLS, *_WRITING_TOOLS, *_READING_TOOLS):
            return ToolCall()
        # Codex puts a patch in the same field as a shell command.
        source = _first_text(arguments, ("command", "patch", "input")) or "".join(_texts(given))
        if patches.is_patch(source):
            written = patches.written_files(source)
            return ToolCall(writes={self._absolute(path): text for path, text in written.items()})
        if tool in _SHELL_TOOLS:
            return ToolCall(command=source, output=self._output())
        path = _first_text(arguments, _PATH_FIELDS)
        if not path:
            return ToolCall()
        if tool in _READING_TOOLS:
            return ToolCall(reads=[self._absolute(path)])
        return ToolCall(writes={self._absolute(path): _new_text(arguments)})

    def _absolute(self, path: str) -> str:
        return os.path.join(self.cwd, path.replace("\0", ""))

    def _output(self) -> str:
        results = [self._fields.get(name) for name in _RESULT_FIELDS]
        # Cursor gives the result as JSON inside a text.
        cursor_result = self.text("tool_output")
        results.append(_parse_object(cursor_result) or cursor_result)
        return "\n".join(text for result in results for text in _output_texts(result))


def _output_texts(result: object) -> list[str]:
    if isinstance(result, dict):
        return [text for name in _OUTPUT_FIELDS for text in _output_texts(result.get(name))]
    return [result] if isinstance(result, str) and result else []


def _new_text(arguments: Fields) -> str:
    edits = arguments.get("edits")
    if isinstance(edits, list):
        return "\n".join(_first_text(_as_object(edit), _NEW_TEXT_FIELDS) for edit in edits)
    return _first_text(arguments, _NEW_TEXT_FIELDS)


def _parse_object(text: str) -> Fields:
    try:
        return _as_object(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _as_object(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _first_text(fields: Fields, names: tuple[str, ...]) -> str:
    for name in names:
        value = fields.get(name)
        if isinstance(value, str) and value:
            return value
    return ""
