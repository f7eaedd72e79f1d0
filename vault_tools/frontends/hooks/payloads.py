"""Reads the JSON that each client gives to a hook."""

from vault_tools.text import quick_json
from vault_tools.triggers.calls import ToolCall
from vault_tools.triggers.tool_input import Fields, as_object, first_text, texts, to_call

# Where a payload has a call's result or its error, and where an object in such a place has the text.
_RESULT_FIELDS = ("tool_response", "tool_result", "error", "error_message")
_OUTPUT_FIELDS = (
    *("stdout", "stderr", "output", "output_for_prompt"),
    *("text_result_for_llm", "llmContent", "error", "message"),
)


class Payload:
    """One hook's input."""

    def __init__(self, data: bytes) -> None:
        self._fields = _parse_object(data.decode("utf-8-sig", "replace"))
        # Cursor gives `cwd` only with some events.
        roots = texts(self._fields.get("workspace_roots"))
        self.cwd = self.text("cwd") or "".join(roots[:1])
        if not self.cwd:
            raise ValueError("Its input was not a JSON object with a `cwd`.")

    def text(self, *names: str) -> str:
        """Return the first of these fields that holds some text."""
        return first_text(self._fields, names)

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
            return as_object(self._fields.get("tool_response")).get("exit_code")
        code = self.text("error").partition("\n")[0].removeprefix("Exit code ")
        return int(code) if code.isdecimal() and len(code) <= len("255") else 1

    def tool_call(self) -> ToolCall:
        """Return what the tool runs, writes or reads. A tool that we do not know does none of these."""
        tool = self.text("tool_name") or "shell"
        return to_call(tool, self._fields.get("tool_input"), self.cwd, self._output())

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


def _parse_object(text: str) -> Fields:
    return as_object(quick_json.parse(text))
