"""Loads the cues, topics and tools that the text files beside this one list."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Not between two letters. Unlike \b, it holds between Chinese characters.
EDGE = r"(?!(?<=[a-z0-9])[a-z0-9])"


class Topic(NamedTuple):
    key: str
    value: str | None
    opposite: str | None
    context: str | None
    label: str
    section: str


class Tool(NamedTuple):
    key: str
    job: str
    name: str
    is_default: bool
    is_word: bool


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(f"{EDGE}{_expanded(name)}{EDGE}")


@cache
def topics() -> list[Topic]:
    found = []
    for head in _sections():
        fields, _, label = head.partition("] ")
        if label:
            key, *rest = fields.split()
            value, opposite, context = (None if field == "-" else field for field in rest)
            found.append(Topic(key, value, opposite, context, label, head))
    return found


@cache
def tools() -> dict[str, Tool]:
    """By each spelling."""
    found = {}
    for line in _lines("tools.txt"):
        key, job, members = re.split(r" \(|\): ", line)
        for member in members.split(" | "):
            spellings = member.lstrip("=").split(", ")
            for spelling in spellings:
                tool = Tool(
                    f"tool:{key}", job, spellings[0].lstrip("^"), member[0] == "=", spelling[0] == "^"
                )
                found[spelling.lstrip("^")] = tool
    return found


def _expanded(name: str) -> str:
    return "(?:{})".format(
        re.sub(r"\{([a-z_]+)\}", lambda inner: _expanded(inner[1]), "|".join(_sections()[name]))
    )


@cache
def _sections() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    body: list[str] = []
    for line in (*_lines("cues.txt"), *_lines("topics.txt")):
        if re.match(r"\[[a-z_]+[:\]]", line):
            body = sections[line[1:].removesuffix("]")] = []
        else:
            body.append(line)
    return sections


def _lines(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
