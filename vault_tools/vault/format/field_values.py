"""Reads a front matter field as one text or as a list, however it was typed."""

import re
from collections.abc import Mapping

Fields = Mapping[str, str | list[str]]

# How YAML spells a value that is not there.
NULLS = ("", "~", "null")


def as_text(fields: Fields, key: str) -> str | None:
    """Return a field as one text, with a list's items joined by commas. None if it is missing or blank."""
    value = fields.get(key, "")
    if not isinstance(value, str):
        value = ", ".join(value)
    return value.strip() or None


def as_items(value: str | list[str], separators: str) -> tuple[str, ...]:
    """Return the distinct items of a value, each split again at the pattern `separators`."""
    if isinstance(value, str):
        value = [value.strip("[]")]
    items = (piece.strip() for item in value for piece in re.split(separators, item))
    return tuple(dict.fromkeys(item for item in items if item not in NULLS))
