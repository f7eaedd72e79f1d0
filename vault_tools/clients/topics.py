"""Which subjects of software work a text touches, by the word lists in topics.txt.

A static model does not know that a discount is about money, or jest about tests. These lists do.
"""

import re
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W_{_UNSPACED}]+(?:\+[+\d])?)")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|y|(?:(?<=(\w))\1)?(?:ing|ed)|es|e|(?<!s)s)$")
LEADING_WORDS = 3
VAGUE_WEIGHT = 0.4


class Reading(NamedTuple):
    """`words` are those that tell something, by their stems. `topics` has the weight of each subject."""

    words: dict[str, str]
    topics: dict[int, float]


class _Lists(NamedTuple):
    idle: set[str]
    vague: set[str]
    topics_of: dict[str, list[int]]
    lines: list[str]


def read(text: str) -> Reading:
    lists, words = _lists(), _words(text)
    stems = list(map(_stem, words))
    topics: dict[int, float] = {}
    for key in sorted({*stems, *map(" ".join, pairwise(stems))} & lists.topics_of.keys()):
        found = lists.topics_of[key]
        weight = (VAGUE_WEIGHT if key in lists.vague else 1) / len(found) ** 0.5
        for topic in found:
            topics[topic] = topics.get(topic, 0) + weight
    telling = {stem: word for stem, word in zip(stems, words, strict=True) if stem not in lists.idle}
    return Reading({stem: word for stem, word in telling.items() if len(word) > 1}, topics)


def leading_words(topic: int) -> list[str]:
    return _lists().lines[topic].split()[:LEADING_WORDS]


def _words(text: str) -> list[str]:
    """Scripts that are written without spaces give each pair of characters."""
    return [pair or word for pair, word in _WORD.findall(text.casefold())]


@lru_cache(maxsize=1 << 15)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


@cache
def _lists() -> _Lists:
    lists = _Lists(
        set(), set(), {}, Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    )
    for number, line in enumerate(lists.lines):
        keys = {" ".join(map(_stem, _words(phrase))) for phrase in line.split()}
        if line.startswith("-"):
            lists.idle.update(keys)
        elif line.startswith("~"):
            lists.vague.update(keys)
        elif not line.startswith("#"):
            for key in keys:
                lists.topics_of.setdefault(key, []).append(number)
    return lists
