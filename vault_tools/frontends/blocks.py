"""The few shapes that any result is shown as, and how stored text is kept from taking effect."""

import re
from typing import NamedTuple

# Escape codes, other controls, and the marks that reorder text on screen.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class Line(NamedTuple):
    text: str
    style: str = ""


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Quote(NamedTuple):
    """Stored text under a heading. `alert` is something that the reader must not miss."""

    heading: str
    facts: tuple[str, ...]
    text: str
    alert: str = ""
    is_diff: bool = False


Block = Line | Table | Quote


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def inert_line(text: str) -> str:
    return inert(text).replace("\n", " ")


def inert_json(line: str) -> str:
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
