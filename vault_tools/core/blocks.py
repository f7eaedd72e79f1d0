"""The few shapes that any result is shown as, and how stored text is kept from taking effect."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.text.display import escaped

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


def bullet_lines(paths: list[str], details: dict[str, str], also: list[str]) -> Iterator[Block]:
    """Lines and not a table, which a narrow terminal could cut short."""
    yield from (Line(f"- {path}: {details[path]}" if path in details else f"- {path}") for path in paths)
    yield from (Line(f"- {other}") for other in also)


def facts_table(**facts: object) -> Table:
    return Table(("", ""), [(name.replace("_", " "), str(value)) for name, value in facts.items() if value])
