"""The little of Markdown's structure that a vault needs: prose lines, headings, and verbatim blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.text.display import fenced

_LINE = re.compile(r"([^\n]*)\n?")
_FENCE = re.compile(r"[ \t]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
# A Mac types a no-break space while Option is still held for `#`, and a Chinese keyboard a wide one.
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0\u3000]+(\S.*)")
_VERBATIM = re.compile(r"(`{3,})verbatim\r?\n(.*)\n\1", re.DOTALL)


class Line(NamedTuple):
    start: int
    end: int
    text: str


def prose_lines(text: str, start: int = 0) -> Iterator[Line]:
    """The lines of `text` outside code fences. `end` lies after the line break."""
    fence = ""
    for found in _LINE.finditer(text, start):
        line = found[1].rstrip()
        mark = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if mark and line.strip() == mark[1] and mark[1].startswith(fence):
                fence = ""
        elif mark:
            fence = mark[1]
        elif line:
            yield Line(found.start(), found.end(), line)


def heading(line: str) -> tuple[int, str] | None:
    """The level and words of a `#` heading."""
    found = _HEADING.match(line)
    if found is None:
        return None
    words = found[2]
    bare = words.rstrip("#")
    return len(found[1]), bare.rstrip() if bare.endswith((" ", "\t")) else words


def verbatim(text: str) -> str:
    """`text` in a fence that nothing inside it can close."""
    return fenced(text, "verbatim")


def value_of(span: str) -> str:
    """What a part of a file says: its trimmed text, or exactly what `verbatim` was given."""
    found = _VERBATIM.fullmatch(span.strip())
    return found[2] if found and found[1] not in found[2] else span.strip()
