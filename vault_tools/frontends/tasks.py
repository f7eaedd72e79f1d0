"""JSON tasks: `{"type", "workspace", "pwd", "slug", "input"}` in, the command's result out."""

import dataclasses
import difflib
import json
from typing import Any

from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.table import TASKS, Command
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.frontends import other_tools
from vault_tools.frontends.respelling import Respelling
from vault_tools.text.decoding import well_formed

JsonObject = dict[str, Any]

# These may stand in the task or in its input.
_SCOPE_KEYS = {
    "workspace": "the workspace, where no folder decides it",
    "pwd": "the absolute path of the project's folder",
    "slug": "the project",
}
_TASK_KEYS = {"type", "input", "no_llm", "project", *_SCOPE_KEYS}

_SHAPE_HINT = 'A task is {"type": ..., "input": {...}}, with "workspace", "pwd" and "slug" where they apply.'
_SCHEMA_HINT = "See `memory task --schema`."


def run(text: str, scope: Scope, caller: Caller) -> JsonObject:
    """Run the task in `text` and return its result's fields. `scope` and `caller` are the command line's."""
    task = _parse_task(text)
    command = _find_command(task.get("type"))
    given = _read_input(task)
    # The other tools' scripts name a `project`, and no folder.
    names_project = "project" in task or "project" in given
    command, given = other_tools.translate_task(command, given)
    task_scope = _read_scope(other_tools.rename_project(task), given, scope)
    task_scope = task_scope._replace(slug_suffices=names_project)
    values = {key: value for key, value in given.items() if key not in _SCOPE_KEYS}
    source = "task" if caller.source == "cli" else caller.source
    task_caller = Caller(frontend="task", source=source, confirmed=caller.confirmed)

    spelling = _make_spelling(task["type"], command)
    with spelling.rendering_errors():
        result = dispatch(command.name, values, task_scope, task_caller)
    return dataclasses.asdict(spelling.render_warnings(result))


def describe_all() -> JsonObject:
    """Return each task type's level, and the JSON Schemas of the task and of its output."""
    from vault_tools.frontends import schemas

    return {
        task_type: {
            "level": command.level,
            "task": _task_schema(task_type, command),
            "output": schemas.result_schema(command),
        }
        for task_type, command in TASKS.items()
    }


def _make_spelling(task_type: str, command: Command) -> Respelling:
    keys = [*_SCOPE_KEYS, *(parameter.key for parameter in requests.parameters(command.request_type()))]
    return Respelling(command, name=task_type, keys=keys, schema_hint=_SCHEMA_HINT)


def _task_schema(task_type: str, command: Command) -> JsonObject:
    from vault_tools.frontends import schemas

    scope_fields = {key: {"type": "string", "description": text} for key, text in _SCOPE_KEYS.items()}
    parameters = requests.parameters(command.request_type())
    input_schema = schemas.request_schema(parameters, _make_spelling(task_type, command))
    input_schema["properties"] |= scope_fields
    required = ["type"]
    if input_schema["required"]:
        required.append("input")
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": f"{command.summary}.",
        "type": "object",
        "properties": {
            "type": {"const": task_type},
            **scope_fields,
            "no_llm": {"type": "boolean"},
            "input": input_schema,
        },
        "required": required,
        "additionalProperties": False,
    }


def _parse_task(text: str) -> JsonObject:
    try:
        # Given bytes, `json` passes over a byte order mark that came along with the text.
        task = json.loads(text.encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The task is not JSON: {error}.", _SHAPE_HINT) from None
    if not isinstance(task, dict):
        raise UsageError("The task is not a JSON object.", _SHAPE_HINT)
    unknown = task.keys() - _TASK_KEYS
    if unknown:
        raise UsageError(f"A task has no field {min(unknown)[:ECHOED_CHARS]!r}.", _SHAPE_HINT)
    return task


def _find_command(task_type: object) -> Command:
    if not isinstance(task_type, str):
        raise UsageError('The task needs a "type".', _SHAPE_HINT)
    if task_type in TASKS:
        return TASKS[task_type]

    typed = task_type[:ECHOED_CHARS]
    hint = "`memory task --schema` has them all."
    close = difflib.get_close_matches(typed.lower(), TASKS, n=1)
    if close:
        hint = f"Did you mean {close[0]}? {hint}"
    raise UsageError(f"There is no task type {typed!r}.", hint)


def _read_input(task: JsonObject) -> JsonObject:
    given = task.get("input")
    if not isinstance(given, dict | None):
        raise UsageError('"input" must be an object.', _SHAPE_HINT)
    return given or {}


def _read_scope(task: JsonObject, given: JsonObject, command_line: Scope) -> Scope:
    """Return where the task acts. What it says itself goes before what the command line says."""
    workspace = _read_scope_key("workspace", task, given)
    pwd = _read_scope_key("pwd", task, given)
    slug = _read_scope_key("slug", task, given)
    no_llm = task.get("no_llm") or command_line.no_llm
    if not isinstance(no_llm, bool):
        raise UsageError('"no_llm" must be true or false.', _SHAPE_HINT)
    return Scope(
        workspace=workspace or command_line.workspace,
        pwd=pwd or command_line.pwd,
        slug=slug or command_line.slug,
        here=command_line.here and not pwd,
        global_ok=True,
        no_llm=no_llm,
    )


def _read_scope_key(key: str, task: JsonObject, given: JsonObject) -> str | None:
    """Return the value of `key` in the task or in its input, which may not differ."""
    outer = task.get(key)
    inner = given.get(key)
    if not isinstance(outer, str | None) or not isinstance(inner, str | None):
        raise UsageError(f'"{key}" must be text.', _SHAPE_HINT)
    if outer and inner and outer != inner:
        raise UsageError(f'The task and its input name a different "{key}".', "Name it once.")
    return well_formed(outer or inner or "") or None
