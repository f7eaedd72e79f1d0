"""Which subjects of software work a text touches, by the word lists in topics.txt.

A static model does not know that a discount is about money, or jest about tests. These lists do.
"""

import math
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from vault_tools.text.stemming import stem
from vault_tools.text.words import UNSPACED

_WORD = rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+(?:\+[+\d])?)"
_ASCII_WORD = re.compile(r"[a-z\d]+(?:\+[+\d])?")
MAIN_TOPICS = 3
LEADING_WORDS = 3
VAGUE_WEIGHT = 0.4


class TopicProfile(NamedTuple):
    """`words` are those that tell something, by their stems. `topics` has the weight of each subject."""

    words: dict[str, str]
    topics: dict[int, float]

    @property
    def main_topics(self) -> list[int]:
        """The subjects with the most weight."""
        return sorted(self.topics, key=lambda topic: (-self.topics[topic], topic))[:MAIN_TOPICS]

    @property
    def focus(self) -> float:
        """A word is more of what a text is about, the fewer there are beside it."""
        return math.pow(max(len(self.words), 2), -0.25)


class _Lists(NamedTuple):
    idle: set[str]
    vague: set[str]
    topics_of: dict[str, list[int]]
    lines: list[str]


def read(text: str) -> TopicProfile:
    """Return the telling words of a text, and the subjects that they point to."""
    lists = _lists()
    words = _words(text)
    stems = list(map(stem, words))
    topics: dict[int, float] = {}
    for key in sorted({*stems, *map(" ".join, pairwise(stems))} & lists.topics_of.keys()):
        for topic in lists.topics_of[key]:
            topics[topic] = topics.get(topic, 0) + _weight(key)
    telling = {key: word for key, word in zip(stems, words, strict=True) if key not in lists.idle}
    return TopicProfile({key: word for key, word in telling.items() if len(word) > 1}, topics)


def leading_words(topic: int) -> list[str]:
    """Return the first few words that are listed for a subject."""
    return _lists().lines[topic].split()[:LEADING_WORDS]


def phrases(topic: int) -> dict[str, float]:
    """Return the subject's words, each with how surely it points there."""
    return {phrase.replace("_", " "): _weight(_key(phrase)) for phrase in _lists().lines[topic].split()}


def _weight(key: str) -> float:
    lists = _lists()
    return (VAGUE_WEIGHT if key in lists.vague else 1) / math.sqrt(len(lists.topics_of[key]))


def _words(text: str) -> list[str]:
    """Scripts that are written without spaces give each pair of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return [pair or word for pair, word in re.findall(_WORD, text.casefold())]


def _key(phrase: str) -> str:
    return " ".join(map(stem, _words(phrase)) if phrase.isascii() else map("".join, pairwise(phrase)))


@cache
def _lists() -> _Lists:
    lists = _Lists(
        set(), set(), {}, Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    )
    for number, line in enumerate(lists.lines):
        keys = set(map(_key, line.split()))
        if line.startswith("-"):
            lists.idle.update(keys)
        elif line.startswith("~"):
            lists.vague.update(keys)
        elif not line.startswith("#"):
            for key in keys:
                lists.topics_of.setdefault(key, []).append(number)
    return lists
