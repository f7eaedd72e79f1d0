"""Reads the word lists beside this file: grammar.txt, words.txt and choices.txt."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

GRAMMAR = "grammar.txt"
WORDS = "words.txt"
CHOICES = "choices.txt"


class ListLine(NamedTuple):
    """A line of a word list, with the `[section]` that it is under."""

    section: str
    text: str


@cache
def read_list(name: str) -> list[ListLine]:
    """Return the lines of a word list, without comments."""
    lines = []
    section = ""
    for text in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        if text.startswith("["):
            section = text.strip("[]")
        elif text and not text.startswith("#"):
            lines.append(ListLine(section=section, text=text))
    return lines
