"""The few shapes that any result is shown as, and how stored text is kept from taking effect."""

import re
from typing import NamedTuple

from vault_tools.vault.text import escaped

# What a person would copy: a quoted command, a command that ends the line, or any other word.
_UNBROKEN = re.compile(r"(?:^ +|(?<=:) )memory .*| *(?:`[^`]*`|\S)+")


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
    return escaped(text.replace("\r\n", "\n"))


def inert_line(text: str) -> str:
    return inert(text).replace("\n", " ")


def wrapped(line: str, width: int) -> str:
    """Broken only between words, and never inside a command. One that is too long is left to the terminal."""
    rows, indent = [""], " " * min(8, len(line) - len(line.lstrip().removeprefix("- ")))
    for unit in _UNBROKEN.findall(line):
        if rows[-1].strip(" -") and len(rows[-1] + unit) > width:
            rows.append(indent + unit.lstrip())
        else:
            rows[-1] += unit
    return "\n".join(rows)


def place(path: str, section: str | None) -> str:
    return f"{path}#{section}" if section else path
