"""Makes text safe and short enough to show."""

import re
from collections.abc import Sequence

_CONTROLS = "[\x00-\x1f\x7f-\x9f]"
# Escape codes, other controls but for tab and LF, and the marks that reorder text on screen.
_ACTIVE_CHARACTERS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
# White space collapses, so more than the limit is read. All of a huge text would be slow.
_READ_AHEAD_FACTOR = 20
_SHORTEST_FENCE = 3


def one_line(text: str, limit: int = 80) -> str:
    """Return the start of `text`, cut between words, with no line break or control character."""
    words = re.sub(_CONTROLS, " ", text[: limit * _READ_AHEAD_FACTOR]).split()
    line = " ".join(words)
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit // 2, limit)
    if cut <= 0:
        cut = limit - 1
    return line[:cut].rstrip(",;:") + "…"


def escaped(text: str) -> str:
    """Return `text` with the characters that a terminal would act on written out as escapes."""
    return re.sub(_ACTIVE_CHARACTERS, lambda found: f"\\u{ord(found[0]):04x}", text)


def fenced(text: str, language: str = "") -> str:
    """Return `text` in a code fence that it cannot close: one longer than any run of backticks inside."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 file" or "2 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number} {noun}s"


def name_some(names: Sequence[str], most: int) -> str:
    """Return the first names and a count of the rest, such as "a, b and 3 more"."""
    named = ", ".join(names[:most])
    if len(names) > most:
        named += f" and {len(names) - most} more"
    return named
