"""Picks values out of parsed JSON without trusting its shape."""

from collections.abc import Iterator
from typing import Any

from vault_tools.text import dates

# As seconds this is the year 5138, and as milliseconds 1973, so a larger number is in milliseconds.
_MAX_SECONDS = 1e11


def value_at(record: object, *keys: str) -> Any:
    """Return the value that `keys` lead to through nested objects, or None."""
    for key in keys:
        if not isinstance(record, dict):
            return None
        record = record.get(key)
    return record


def string_at(record: object, *keys: str) -> str:
    """Return the string at `keys`, which is empty if anything else is there."""
    value = value_at(record, *keys)
    return value if isinstance(value, str) else ""


def keyword_at(record: object, *keys: str) -> str:
    """Return the string at `keys`, trimmed and in lower case."""
    return string_at(record, *keys).strip().lower()


def text_blocks(content: object, block_types: tuple[str, ...] = ("text",)) -> Iterator[str]:
    """Yield the texts of a message's content, which is one string or a list of typed blocks."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for block in content:
            if keyword_at(block, "type") in block_types:
                yield string_at(block, "text")


def time_at(record: object, *keys: str) -> float | None:
    """Return the time at `keys` in seconds. It may be given as text, in seconds or in milliseconds."""
    value = value_at(record, *keys)
    try:
        if isinstance(value, str) and not value.replace(".", "").isdigit():
            seconds = dates.parse(value)
        else:
            seconds = float(str(value))
    except (ValueError, TypeError, OverflowError):
        return None
    if seconds > _MAX_SECONDS:
        seconds /= 1000
    return seconds if 0 < seconds < _MAX_SECONDS else None
