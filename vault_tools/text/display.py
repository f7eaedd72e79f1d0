"""Makes text safe and short enough to show."""

import re


def one_line(text: str, limit: int = 80) -> str:
    """The start of `text`, cut between words, with no line break or control character."""
    line = " ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", text[: limit * 20]).split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit // 2, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(",;:") + "…"


def escaped(text: str) -> str:
    """With escape codes, other controls, and the marks that reorder text on screen written out."""
    active = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
    return re.sub(active, lambda found: f"\\u{ord(found[0]):04x}", text)


def fenced(text: str, language: str = "") -> str:
    """In a fence longer than any run of backticks inside, which the text therefore cannot close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
