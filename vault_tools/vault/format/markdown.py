"""The little of Markdown's structure that a vault needs: prose lines, headings, and verbatim blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.text.display import fenced

_LINE = re.compile(r"([^\n]*)\n?")
_FENCE = re.compile(r"[ \t]*(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}(?=[^`]*$)|~{3,})")
# A Mac types a no-break space while Option is still held for `#`, and a Chinese keyboard a wide one.
_HEADING = re.compile(r" {0,3}(?P<hashes>#{1,6})[ \t\xa0\u3000]+(?P<title>\S.*)")
_VERBATIM = re.compile(r"(?P<fence>`{3,})verbatim\r?\n(?P<text>.*)\n(?P=fence)", re.DOTALL)
_SUBHEADING = "## "


class Line(NamedTuple):
    """A line without its trailing white space. `end` lies after the line break."""

    start: int
    end: int
    text: str


class Heading(NamedTuple):
    """A `#` heading. Its level is the number of `#` signs."""

    level: int
    title: str


class Subsection(NamedTuple):
    """A `## ` line and the text below it, up to the next such line."""

    heading: Line
    end: int
    body: str

    @property
    def start(self) -> int:
        """Where the heading starts."""
        return self.heading.start

    @property
    def title(self) -> str:
        """The words of the heading."""
        return self.heading.text.removeprefix(_SUBHEADING).strip()

    @property
    def value(self) -> str:
        """What the body says, as `value_of` reads it."""
        return value_of(self.body)


def prose_lines(text: str, start: int = 0) -> Iterator[Line]:
    """Yield the lines of `text` that are not blank and lie outside code fences."""
    open_fence = ""
    for found in _LINE.finditer(text, start):
        line = found[1].rstrip()
        may_be_fence = "```" in line or "~~~" in line
        if open_fence:
            if may_be_fence and _closes(line, open_fence):
                open_fence = ""
        elif may_be_fence and (opening := _FENCE.match(line)):
            open_fence = opening["fence"]
        elif line:
            yield Line(found.start(), found.end(), line)


def subsections(text: str, start: int = 0) -> list[Subsection]:
    """Split `text` at each `## ` line outside a code fence. What stands before the first is left out."""
    headings = [line for line in prose_lines(text, start) if line.text.startswith(_SUBHEADING)]
    ends = [line.start for line in headings[1:]]
    ends.append(len(text))
    return [
        Subsection(heading=line, end=end, body=text[line.end : end])
        for line, end in zip(headings, ends, strict=False)
    ]


def heading(line: str) -> Heading | None:
    """Return the heading that `line` is, without any closing `#` signs, or None."""
    found = _HEADING.match(line)
    if found is None:
        return None
    title = found["title"]
    unclosed = title.rstrip("#")
    if unclosed.endswith((" ", "\t")):
        title = unclosed.rstrip()
    return Heading(level=len(found["hashes"]), title=title)


def verbatim(text: str) -> str:
    """Return `text` in a fence from which `value_of` reads it back exactly."""
    return fenced(text, "verbatim")


def value_of(span: str) -> str:
    """Return what a part of a file says: its trimmed text, or exactly what `verbatim` was given."""
    trimmed = span.strip()
    found = _VERBATIM.fullmatch(trimmed)
    if found and found["fence"] not in found["text"]:
        return found["text"]
    return trimmed


def _closes(line: str, open_fence: str) -> bool:
    found = _FENCE.match(line)
    return found is not None and line.strip() == found["fence"] and found["fence"].startswith(open_fence)
