"""Reads a tool's name and input, as any client gives them to a hook or keeps them in a transcript."""

import os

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

Fields = dict[str, object]


def to_call(tool: str, given: object, cwd: str, output: str = "") -> ToolCall:
    """Return what a tool runs, writes or reads. A tool that we do not know does none of these."""
    tool = tool.lower()
    arguments = as_object(given)
    if tool not in (*_SHELL_TOOLS, *_WRITING_TOOLS, *_READING_TOOLS):
        return ToolCall()
    # Codex puts a patch in the same field as a shell command.
    source = first_text(arguments, ("command", "patch", "input")) or "".join(texts(given))
    if patches.is_patch(source):
        written = patches.written_files(source)
        return ToolCall(writes={absolute(path, cwd): text for path, text in written.items()})
    if tool in _SHELL_TOOLS:
        return ToolCall(command=source, output=output)
    path = first_text(arguments, _PATH_FIELDS)
    if not path:
        return ToolCall()
    if tool in _READING_TOOLS:
        return ToolCall(reads=[absolute(path, cwd)])
    return ToolCall(writes={absolute(path, cwd): _new_text(arguments)})


def absolute(path: str, cwd: str) -> str:
    """Return a tool's path in a form that the file system takes."""
    return os.path.join(cwd, path).replace("\0", "")


def as_object(value: object) -> Fields:
    """Return a JSON object as it is, and an empty one for any other value."""
    return value if isinstance(value, dict) else {}


def texts(value: object) -> list[str]:
    """Return the texts of a JSON list, or a single text as a list."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def first_text(fields: Fields, names: tuple[str, ...]) -> str:
    """Return the first of these fields that holds some text."""
    for name in names:
        value = fields.get(name)
        if isinstance(value, str) and value:
            return value
    return ""


def _new_text(arguments: Fields) -> str:
    edits = arguments.get("edits")
    if isinstance(edits, list):
        return "\n".join(first_text(as_object(edit), _NEW_TEXT_FIELDS) for edit in edits)
    return first_text(arguments, _NEW_TEXT_FIELDS)
