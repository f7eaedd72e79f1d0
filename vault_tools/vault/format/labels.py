"""Recognises the label of a lesson's or a decision's part, such as `## Why`, `**Why:**` or `- 原因：`."""

import re
from typing import NamedTuple

_SPELLINGS = {
    "premise": ("premise", "premises", "前提", "前提条件"),
    "guidance": ("guidance", "指导", "指引", "建议", "做法"),
    "why": ("why", "原因", "理由", "为什么"),
    "what": ("what",),
    "instead_of": ("instead of",),
    "check": ("check",),
}
_PART_BY_SPELLING = {spelling: part for part, spellings in _SPELLINGS.items() for spelling in spellings}
_WORD = f"(?P<word>{'|'.join(_PART_BY_SPELLING)})"
_INLINE = re.compile(
    r"[ \t>]*(?:[-*+] +|\d+[.)] +)?"  # in a quotation or a list
    rf"(?P<stress>\*\*|__|\*|_|){_WORD}"
    r"(?: ?[:：](?P=stress)"  # **Why:**
    r"|(?P=stress) ?[:：]"  # **Why**:
    r"|(?<=\w)(?=[*_])(?P=stress)$)"  # **Why** on a line of its own
    r"[ \t]*",
    re.IGNORECASE,
)
_IN_HEADING = re.compile(rf" *#+\s+[*_]*{_WORD}[*_]*(?:\??[ \t#]*$| ?[:：][*_]*[ \t]*)", re.IGNORECASE)
# "Check:" starts many an ordinary sentence, so it is a label only on a line that has a check.
_HAS_CHECK = "(file|absent|test|cmd):"


class Label(NamedTuple):
    """The part that a line starts, and the column at which its value begins."""

    part: str
    end: int


def find(line: str, is_heading: bool) -> Label | None:
    """Return the label that `line` starts with, or None."""
    pattern = _IN_HEADING if is_heading else _INLINE
    found = pattern.match(line)
    if found is None:
        return None
    # Ignoring case, the pattern also matches letters such as "ſ", which no spelling has.
    part = _PART_BY_SPELLING.get(found["word"].lower())
    if part is None or (part == "check" and not re.search(_HAS_CHECK, line)):
        return None
    return Label(part=part, end=found.end())
