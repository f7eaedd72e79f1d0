"""JSON Schemas for a command's request and result."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from vault_tools.commands.table import Command
from vault_tools.core.requests import Parameter
from vault_tools.frontends.respelling import Respelling

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", bool: "boolean"}


def request_schema(parameters: Sequence[Parameter], spelling: Respelling) -> Schema:
    """Return the schema of an object that has these fields and no others."""
    return {
        "type": "object",
        "properties": {parameter.key: _field_schema(parameter, spelling) for parameter in parameters},
        "required": [parameter.key for parameter in parameters if parameter.required],
        "additionalProperties": False,
    }


def result_schema(command: Command) -> Schema:
    """Return the schema of a command's result."""
    return TypeAdapter(command.result_type()).json_schema(mode="serialization")


def _field_schema(parameter: Parameter, spelling: Respelling) -> Schema:
    schema = _value_schema(parameter)
    if parameter.many:
        schema = {"anyOf": [schema, {"type": "array", "items": schema}]}
    if parameter.default and isinstance(parameter.default, str | int):
        schema["default"] = parameter.default
    schema["description"] = spelling.render(parameter.arg.help)
    return schema


def _value_schema(parameter: Parameter) -> Schema:
    """Return the schema of one value of a field."""
    if parameter.arg.is_json:
        return {"type": ["object", "array", "string"]}
    schema: Schema = {"type": _TYPES[parameter.kind]}
    if parameter.kind is int:
        schema["minimum"] = 1
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    return schema
