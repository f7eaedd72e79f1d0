"""Breaks a line to fit a terminal, so that a command in it can still be copied."""

import re

# What a person would copy: a command that ends the line, a quoted command, or any other word.
_UNBROKEN = re.compile(r"(?:^ +|(?<=:) )memory .*| *(?:`[^`]*`|\S)+")
# A deeper indent would leave a narrow terminal no room for the words.
_MAX_INDENT = 8


def wrap(line: str, width: int) -> str:
    """Break `line` between words, never inside a command. A word that is too long is left to the terminal."""
    body = line.lstrip().removeprefix("- ")
    indent = " " * min(_MAX_INDENT, len(line) - len(body))
    rows = [""]
    for unit in _UNBROKEN.findall(line):
        has_words = rows[-1].strip(" -")
        if has_words and len(rows[-1] + unit) > width:
            rows.append(indent + unit.lstrip())
        else:
            rows[-1] += unit
    return "\n".join(rows)
