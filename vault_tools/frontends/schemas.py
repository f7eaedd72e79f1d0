"""JSON Schemas for an operation's request and result."""

import dataclasses
from collections.abc import Collection
from typing import Any

from pydantic import TypeAdapter

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.core.requests import Parameter

Schema = dict[str, Any]

_TYPES = {str: "string", int: "integer", bool: "boolean"}


def of_request(operation: Command, without: Collection[str] = ()) -> Schema:
    offered = [p for p in requests.parameters(operation.request_type()) if p.key not in without]
    defaults = {field.name: field.default for field in dataclasses.fields(operation.request_type())}
    return {
        "type": "object",
        "properties": {p.key: _of_parameter(p, defaults[p.name]) for p in offered},
        "required": [p.key for p in offered if p.required],
        "additionalProperties": False,
    }


def of_result(operation: Command) -> Schema:
    return TypeAdapter(operation.result_type()).json_schema(mode="serialization")


def _of_parameter(parameter: Parameter, default: object) -> Schema:
    shape: Schema = {"type": ["object", "array", "string"] if parameter.is_json else _TYPES[parameter.kind]}
    if parameter.kind is int:
        shape["minimum"] = 1
    if parameter.choices:
        shape["enum"] = list(parameter.choices)
    if parameter.many:
        shape = {"anyOf": [shape, {"type": "array", "items": shape}]}
    if default and isinstance(default, str | int):
        shape["default"] = default
    # What follows a semicolon may be about the command line alone.
    clauses = (c for c in parameter.arg.help.split("; ") if "--" not in c and c != "may be repeated")
    return {**shape, "description": "; ".join(clauses) or parameter.arg.help}
