"""Reads the tool calls of a Claude Code, Codex or Grok transcript, as the hooks would have seen them."""

import json
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from vault_tools.exchange.readers import json_records
from vault_tools.exchange.readers.json_values import string_at, value_at
from vault_tools.exchange.sources import Source
from vault_tools.triggers import tool_input
from vault_tools.triggers.calls import ToolCall

_CODEX_SHELL_TOOLS = ("shell", "shell_command", "exec_command")
_SHELL_LINE_FLAGS = ("-c", "-lc")


class Step(NamedTuple):
    """A moment at which a hook would have run. `line` is that of the transcript."""

    event: Literal["before", "after", "compaction"]
    line: int
    call: ToolCall
    # The subagent, if one makes the call.
    agent: str


class CallReader:
    """Pairs the calls of one transcript with their results."""

    def __init__(self, source: Source, client: str, folder: str) -> None:
        self._source = source
        self._cwd = folder
        self._line = 0
        self._agent = ""
        self._running: dict[str, ToolCall] = {}
        self._seen_ids: set[str] = set()
        readers: dict[str, Callable[[object], Iterator[Step]]] = {
            "claude-code": self._read_claude,
            "codex": self._read_codex,
            "grok": self._read_grok,
        }
        self._read_record = readers[client]
        self.damaged_lines = 0

    def steps(self) -> Iterator[Step]:
        """Yield each call before it runs and after, and each compaction."""
        with self._source.open() as stream:
            for record in json_records.read_lines(stream):
                self._line += 1
                if record is None:
                    self.damaged_lines += 1
                else:
                    yield from self._read_record(record)

    def _read_claude(self, record: object) -> Iterator[Step]:
        self._cwd = string_at(record, "cwd") or self._cwd
        self._agent = string_at(record, "agentId")
        if string_at(record, "subtype") == "compact_boundary":
            yield Step("compaction", self._line, ToolCall(), self._agent)
        for block in _as_list(value_at(record, "message", "content")):
            if string_at(block, "type") == "tool_use":
                call = tool_input.to_call(string_at(block, "name"), value_at(block, "input"), self._cwd)
                yield from self._start(string_at(block, "id"), call)
            elif string_at(block, "type") == "tool_result":
                yield from self._finish(string_at(block, "tool_use_id"), _text_of(value_at(block, "content")))

    def _read_codex(self, record: object) -> Iterator[Step]:
        payload = value_at(record, "payload")
        payload_type = string_at(payload, "type")
        call_id = string_at(payload, "call_id")
        self._cwd = string_at(payload, "cwd") or self._cwd
        if string_at(record, "type") == "compacted":
            yield Step("compaction", self._line, ToolCall(), self._agent)
        elif payload_type in ("function_call", "custom_tool_call"):
            yield from self._start(call_id, _read_codex_call(payload, self._cwd))
        elif payload_type in ("function_call_output", "custom_tool_call_output"):
            yield from self._finish(call_id, _text_of(value_at(payload, "output")))
        elif payload_type == "item_completed":
            # A tool that the model calls from JavaScript leaves only such an item.
            item = value_at(payload, "item")
            yield from self._start(string_at(item, "id"), _read_codex_item(item, self._cwd))
            yield from self._finish(string_at(item, "id"), string_at(item, "aggregated_output"))

    def _read_grok(self, record: object) -> Iterator[Step]:
        update = value_at(record, "params", "update")
        call_id = string_at(update, "toolCallId")
        if string_at(update, "sessionUpdate") == "tool_call":
            call = tool_input.to_call(string_at(update, "title"), value_at(update, "rawInput"), self._cwd)
            yield from self._start(call_id, call)
        elif string_at(update, "status") in ("completed", "failed"):
            blocks = [value_at(block, "content") for block in _as_list(value_at(update, "content"))]
            yield from self._finish(call_id, _text_of(blocks))

    def _start(self, call_id: str, call: ToolCall) -> Iterator[Step]:
        is_repeat = bool(call_id) and call_id in self._seen_ids
        if not is_repeat and (call.command or call.writes or call.reads):
            self._seen_ids.add(call_id)
            self._running[call_id] = call
            yield Step("before", self._line, call, self._agent)

    def _finish(self, call_id: str, output: str) -> Iterator[Step]:
        call = self._running.pop(call_id, None)
        if call is None:
            return
        # Only a command has output: the text of a file that was read is not an error.
        if call.command:
            call = ToolCall(command=call.command, output=output, writes=call.writes, reads=call.reads)
        yield Step("after", self._line, call, self._agent)


def _read_codex_call(payload: object, cwd: str) -> ToolCall:
    """Return a call that the model made directly. Its arguments are JSON inside a text, or a patch."""
    name = string_at(payload, "name")
    given = value_at(payload, "input")
    with suppress(ValueError, RecursionError):
        given = json.loads(string_at(payload, "arguments"))
    if name in _CODEX_SHELL_TOOLS:
        line = _read_shell_line(value_at(given, "command") or value_at(given, "cmd"))
        return tool_input.to_call("shell", line, cwd)
    return tool_input.to_call(name, given, cwd)


def _read_codex_item(item: object, cwd: str) -> ToolCall:
    if string_at(item, "type") == "CommandExecution":
        return tool_input.to_call("shell", _read_shell_line(value_at(item, "command")), cwd)
    writes = {}
    for path, change in tool_input.as_object(value_at(item, "changes")).items():
        writes[tool_input.absolute(path, cwd)] = _read_added_text(change)
    return ToolCall(writes=writes)


def _read_added_text(change: object) -> str:
    """Return all of a new file, or the lines that a diff adds."""
    if string_at(change, "type") == "add":
        return string_at(change, "content")
    diff = string_at(change, "unified_diff").splitlines()
    return "\n".join(line.removeprefix("+") for line in diff if line.startswith("+"))


def _read_shell_line(command: object) -> str:
    """Return the line that the model wrote. Codex keeps it as a text, or as the arguments of a shell."""
    if isinstance(command, str):
        return command
    match tool_input.texts(command):
        case [_, flag, line] if flag in _SHELL_LINE_FLAGS:
            return line
        case words:
            return shlex.join(words)


def _text_of(content: object) -> str:
    """Return the text of a result, which is one string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(string_at(block, "text") for block in _as_list(content))


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
