"""Checks a caller's values against the fields of a request, and builds the request."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from vault_tools.core.requests import Parameter, parameters, texts
from vault_tools.errors import UsageError
from vault_tools.text.decoding import well_formed
from vault_tools.text.phrases import CommandName, SeeHelp, phrase, sentences
from vault_tools.vault import limits


class _Field(NamedTuple):
    """A field of the request of `command`, and what this caller's messages call it."""

    command: str
    parameter: Parameter
    label: str

    def must_be(self, wanted: str) -> UsageError:
        """Return the error for a value that is not `wanted`."""
        return UsageError(f"{self.label} must be {wanted}.", sentences(SeeHelp(self.command)))


def build_request(command: str, request_type: Any, values: Mapping[str, object], *, by_key: bool) -> Any:
    """Return the request of `command`. A value of None counts as left out.

    With `by_key` the values, and the messages about them, use JSON keys and not Python names and options.
    """
    fields: dict[str, _Field] = {}
    for parameter in parameters(request_type):
        if by_key:
            fields[parameter.key] = _Field(command, parameter, label=parameter.key)
        else:
            fields[parameter.name] = _Field(command, parameter, label=parameter.label)

    for name in values:
        if name not in fields:
            message = phrase("{command} takes no {name!r}.", command=CommandName(command), name=name)
            raise UsageError(message, f"It takes: {', '.join(fields) or 'nothing'}.")

    given = {
        fields[name].parameter.name: _check_value(fields[name], value)
        for name, value in values.items()
        if value is not None
    }
    required = [field for field in fields.values() if field.parameter.required]
    missing = [field for field in required if _is_blank(given.get(field.parameter.name))]
    if missing:
        raise _missing_error(command, missing, by_key)
    return request_type(**given)


def _is_blank(value: Any) -> bool:
    return not any(text.strip() for text in texts(value))


def _missing_error(command: str, missing: list[_Field], by_key: bool) -> UsageError:
    labels = ", ".join(field.label for field in missing)
    message = phrase("{command} needs {labels}.", command=CommandName(command), labels=labels)
    meanings = []
    for field in missing:
        arg = field.parameter.arg
        meaning = arg.help if by_key else arg.cli_help
        meanings.append(phrase("{label}: {meaning}.", label=field.label, meaning=meaning))
    return UsageError(message, sentences(*meanings, SeeHelp(command)))


def _check_value(field: _Field, value: object) -> object:
    """Return the value as the handler takes it."""
    if field.parameter.kind is bool:
        if type(value) is not bool:
            raise field.must_be("true or false")
        return value
    if field.parameter.kind is int:
        if type(value) is not int or value < 1:
            raise field.must_be("a whole number above 0")
        return value
    return _check_texts(field, value)


def _check_texts(field: _Field, value: object) -> str | list[str]:
    """Return the value of a text field: a list if the field takes several."""
    parameter = field.parameter
    if parameter.arg.is_json and isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    if parameter.many and isinstance(value, list | tuple | set | frozenset):
        items = [_to_text(field, item) for item in value]
    else:
        items = [_to_text(field, value)]
    limits.require_within(field.label, sum(map(len, items)), parameter.arg.limit)

    if parameter.choices:
        items = [item.lower() for item in items]
        if items[0] not in parameter.choices:
            raise field.must_be(f"one of {', '.join(parameter.choices)}")
    return items if parameter.many else items[0]


def _to_text(field: _Field, value: object) -> str:
    """Return a text, a path, a date or a number as text."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    elif hasattr(value, "isoformat"):
        value = value.isoformat()
    elif type(value) in (int, float):
        value = str(value)
    if not isinstance(value, str):
        raise field.must_be(f"text, not {type(value).__name__}")
    if "\0" in value:
        raise UsageError(f"{field.label} has a NUL character in it.", "Remove it: the vault holds only text.")
    return well_formed(value)
