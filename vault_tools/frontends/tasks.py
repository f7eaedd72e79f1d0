"""JSON tasks: `{"type", "workspace", "pwd", "slug", "input"}` in, the operation's result out."""

import dataclasses
import difflib
import json
from typing import Any

from vault_tools.commands.dispatch import dispatch
from vault_tools.commands.table import TASKS, Command
from vault_tools.core import requests
from vault_tools.core.caller import Caller, Scope
from vault_tools.errors import UsageError
from vault_tools.frontends.respelling import Respelling
from vault_tools.text.decoding import well_formed

_SCOPE = {
    "workspace": "the workspace, where no folder decides it",
    "pwd": "the absolute path of the project's folder",
    "slug": "the project",
}
_SHAPE = 'A task is {"type": ..., "input": {...}}, with "workspace", "pwd" and "slug" where they apply.'


def run(text: str, scope: Scope, caller: Caller) -> dict[str, Any]:
    """The task's own scope, which may also stand in its input, goes before that of the command line."""
    task = _parsed(text)
    operation, values = _operation(task.get("type")), task.get("input", {})
    if not isinstance(values, dict | None):
        raise UsageError('"input" must be an object.', _SHAPE)
    values = values or {}
    workspace, pwd, slug = (_one(key, task.get(key), values.pop(key, None)) for key in _SCOPE)
    here = scope.here and not pwd
    if not isinstance(no_llm := task.get("no_llm") or scope.no_llm, bool):
        raise UsageError('"no_llm" must be true or false.', _SHAPE)
    scope = Scope(
        None, workspace or scope.workspace, pwd or scope.pwd, slug or scope.slug, here, True, no_llm
    )
    caller = Caller("task", "task" if caller.source == "cli" else caller.source, caller.confirmed)
    keys = [*_SCOPE, *(parameter.key for parameter in requests.parameters(operation.request_type()))]
    spelling = Respelling(operation, task["type"], keys, "task")
    with spelling.errors():
        return dataclasses.asdict(spelling.result(dispatch(operation.name, values, scope, caller)))


def described() -> dict[str, Any]:
    from vault_tools.frontends import schemas

    scope = {key: {"type": "string", "description": text} for key, text in _SCOPE.items()}

    def of_task(name: str, operation: Command) -> schemas.Schema:
        given = schemas.of_request(operation)
        given["properties"] |= scope
        return {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "description": f"{operation.summary}.",
            "type": "object",
            "properties": {"type": {"const": name}, **scope, "no_llm": {"type": "boolean"}, "input": given},
            "required": ["type", *["input"] * bool(given["required"])],
            "additionalProperties": False,
        }

    return {
        name: {"level": row.level, "task": of_task(name, row), "output": schemas.of_result(row)}
        for name, row in TASKS.items()
    }


def _parsed(text: str) -> dict[str, Any]:
    try:
        task = json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The task is not JSON: {error}.", _SHAPE) from None
    if not isinstance(task, dict):
        raise UsageError("The task is not a JSON object.", _SHAPE)
    if unknown := task.keys() - {"type", "input", "no_llm", *_SCOPE}:
        raise UsageError(f"A task has no field {min(unknown)[:100]!r}.", _SHAPE)
    return task


def _operation(name: object) -> Command:
    if not isinstance(name, str):
        raise UsageError('The task needs a "type".', _SHAPE)
    if name not in TASKS:
        close = difflib.get_close_matches(name[:100].lower(), TASKS, 1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise UsageError(
            f"There is no task type {name[:100]!r}.", f"{hint}`memory task --schema` has them all."
        )
    return TASKS[name]


def _one(key: str, outer: object, inner: object) -> str | None:
    if not isinstance(outer, str | None) or not isinstance(inner, str | None):
        raise UsageError(f'"{key}" must be text.', _SHAPE)
    if outer and inner and outer != inner:
        raise UsageError(f'The task and its input name a different "{key}".', "Name it once.")
    return well_formed(outer or inner or "") or None
