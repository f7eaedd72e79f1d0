"""Loads the cues, topics and tools that the text files beside this one list."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Not between two letters. Unlike \b, it holds between Chinese characters.
EDGE = r"(?!(?<=[a-z0-9])[a-z0-9])"

_SECTION_HEAD = r"\[[a-z_]+[:\]]"
_INCLUDED_SECTION = r"\{([a-z_]+)\}"


class Topic(NamedTuple):
    """A section of topics.txt: words that give a value to a key."""

    key: str
    value: str | None
    # The value if the words are negated.
    opposite: str | None
    # The name of a cue that the sentence must match too.
    context: str | None
    label: str
    # The name of the cue that matches the words.
    section: str


class Tool(NamedTuple):
    """One spelling of a tool in tools.txt."""

    # Shared by the tools that do the same job.
    key: str
    job: str
    name: str
    # Whether an agent runs it unless told otherwise.
    is_default: bool
    # Whether the spelling is also an ordinary word.
    is_word: bool


@cache
def cue(name: str) -> re.Pattern[str]:
    """Return the pattern of a section of cues.txt or topics.txt. It matches whole words."""
    return re.compile(f"{EDGE}{_expand(name)}{EDGE}")


def has_cue(name: str, text: str) -> bool:
    """Return whether a cue occurs anywhere in a lower-case text."""
    return cue(name).search(text) is not None


@cache
def topics() -> list[Topic]:
    """Return the topics, in the order of their file."""
    found = []
    for head in _sections():
        fields, _, label = head.partition("] ")
        if not label:
            continue
        key, value, opposite, context = fields.split()
        topic = Topic(
            key=key,
            value=_unless_dash(value),
            opposite=_unless_dash(opposite),
            context=_unless_dash(context),
            label=label,
            section=head,
        )
        found.append(topic)
    return found


@cache
def tools() -> dict[str, Tool]:
    """Return the tools, by each of their spellings."""
    found = {}
    for line in _read_lines("tools.txt"):
        key, job, members = re.split(r" \(|\): ", line)
        for member in members.split(" | "):
            spellings = member.removeprefix("=").split(", ")
            for spelling in spellings:
                found[spelling.removeprefix("^")] = Tool(
                    key=f"tool:{key}",
                    job=job,
                    name=spellings[0].removeprefix("^"),
                    is_default=member.startswith("="),
                    is_word=spelling.startswith("^"),
                )
    return found


def _unless_dash(field: str) -> str | None:
    return None if field == "-" else field


def _expand(name: str) -> str:
    """Return a section as one regular expression, with the sections that it includes written out."""
    alternatives = "|".join(_sections()[name])
    expanded = re.sub(_INCLUDED_SECTION, lambda included: _expand(included[1]), alternatives)
    return f"(?:{expanded})"


@cache
def _sections() -> dict[str, list[str]]:
    """Return the lines of each section, by its head."""
    sections: dict[str, list[str]] = {}
    body: list[str] = []
    for line in _read_lines("cues.txt") + _read_lines("topics.txt"):
        if re.match(_SECTION_HEAD, line):
            body = []
            sections[line.removeprefix("[").removesuffix("]")] = body
        else:
            body.append(line)
    return sections


def _read_lines(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
