"""Writes the vaults that are measured, as plain files."""

import random
import re
from collections.abc import Iterable
from pathlib import Path

from vault_tools.text import dates
from verify.benchmarks.bench import datasets
from verify.benchmarks.bench.datasets import Item

SLUG = "bench"
SENTENCES_FROM_A_SET = 30_000

_POOLS_FROM_A_SET = 20
_SENTENCE = re.compile(r"\b[A-Z][A-Za-z, ']{25,120}\.")
_TITLE_CHARS = 50
_FIRST_TIME = 1.7e9
_SECONDS_BETWEEN_LESSONS = 3600
_EXCHANGES_IN_A_CHAT = 4


def write(root: Path, items: Iterable[Item]) -> None:
    """Write each item to its file in the vault at `root`."""
    for item in items:
        area = "conversations" if item.is_conversation else "projects"
        file = root / area / SLUG / f"{item.id}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        front = "" if item.date is None else f"---\ndate: {dates.iso(item.date)}\n---\n"
        file.write_bytes((front + item.text).encode(errors="replace"))


class Prose:
    """Makes any number of entries out of the sets' English sentences, so that their vocabulary is real."""

    def __init__(self, sets: Iterable[Path]) -> None:
        self._random = random.Random(0)
        self._sentences: list[str] = []
        for path in sets:
            pools = datasets.load(path)[:_POOLS_FROM_A_SET]
            texts = (item.text for pool in pools for item in pool.items)
            distinct = dict.fromkeys(sentence for text in texts for sentence in _SENTENCE.findall(text))
            self._sentences += list(distinct)[:SENTENCES_FROM_A_SET]

    def sentences(self, count: int) -> str:
        """Return so many random sentences."""
        return " ".join(self._random.choices(self._sentences, k=count))

    def parts(self) -> dict[str, str]:
        """Return the three parts of a lesson, by name."""
        return {"premise": self.sentences(1), "guidance": self.sentences(2), "why": self.sentences(1)}

    def lessons(self, count: int) -> list[Item]:
        """Return so many lessons, with front matter."""
        items = []
        for number in range(count):
            created = dates.iso(_FIRST_TIME + number * _SECONDS_BETWEEN_LESSONS)
            front = f"---\nid: {number:010}\nkind: lesson\ncreated: {created}\n---\n"
            title = self.sentences(1)[:_TITLE_CHARS]
            items.append(Item(f"{number:06}", front + datasets.format_lesson(title, **self.parts())))
        return items

    def conversations(self, count: int) -> list[Item]:
        """Return so many short chats."""
        items = []
        for number in range(count):
            turns = []
            for _ in range(_EXCHANGES_IN_A_CHAT):
                turns.append(("user", self.sentences(2)))
                turns.append(("assistant", self.sentences(6)))
            text = datasets.format_transcript(turns)
            items.append(Item(f"{number:06}", text, is_conversation=True, date=_FIRST_TIME))
        return items
