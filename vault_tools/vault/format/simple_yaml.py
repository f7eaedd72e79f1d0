"""Parses the simple YAML that we write ourselves, so that most commands need not load a YAML library.

Each line is blank, a comment, or `key: value`, where the value is a text or a list in brackets.
"""

import re

_QUOTED = r""""[^"\\]*"|'[^']*'"""
# In YAML, a colon at the end of a word makes a key, and a `#` at its start a comment.
_UNQUOTED = r"\w\S*+(?<!:)(?: [^\s#]\S*+(?<!:))*+"
_ITEM = rf"{_QUOTED}|\w[\w./@+=-]*+(?: [\w./@+=-]++)*+"
_LIST = rf"\[(?:(?:{_ITEM})(?:, (?:{_ITEM}))*+)?\]"
_FIELD = re.compile(rf"(?P<key>[a-z_]{{1,60}}): (?P<value>{_QUOTED}|{_UNQUOTED}|{_LIST}|)")


def parse(block: str) -> dict[str, str | list[str]] | None:
    """Return the fields as a YAML parser reads them, or None if the block is not that simple."""
    fields = {}
    for line in block.split("\n"):
        if not line.isprintable():
            return None
        if not line or line.startswith("#"):
            continue
        field = _FIELD.fullmatch(line)
        if field is None:
            return None
        fields[field["key"]] = _parse_value(field["value"])
    return fields


def _parse_value(typed: str) -> str | list[str]:
    if typed.startswith("["):
        return [_unquote(item) for item in re.findall(_ITEM, typed)]
    return _unquote(typed)


def _unquote(typed: str) -> str:
    if typed.startswith(("'", '"')):
        return typed[1:-1]
    return typed
