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


def write(root: Path, items: Iterable[Item]) -> None:
    for item in items:
        file = root / ("conversations" if item.is_conversation else "projects") / SLUG / f"{item.id}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        front = "" if item.date is None else f"---\ndate: {dates.iso(item.date)}\n---\n"
        file.write_bytes((front + item.text).encode(errors="replace"))


class Prose:
    """Makes any number of entries out of the sets' English sentences, so that their vocabulary is real."""

    def __init__(self, sets: Iterable[Path]) -> None:
        self._random = random.Random(0)
        self._sentences: list[str] = []
        for path in sets:
            texts = (item.text for pool in datasets.load(path)[:20] for item in pool.items)
            found = dict.fromkeys(
                s for text in texts for s in re.findall(r"\b[A-Z][A-Za-z, ']{25,120}\.", text)
            )
            self._sentences += list(found)[:SENTENCES_FROM_A_SET]

    def sentences(self, count: int) -> str:
        return " ".join(self._random.choices(self._sentences, k=count))

    def parts(self) -> dict[str, str]:
        return {"premise": self.sentences(1), "guidance": self.sentences(2), "why": self.sentences(1)}

    def lessons(self, count: int) -> list[Item]:
        template = "# {title}\n\n## Premise\n{premise}\n\n## Guidance\n{guidance}\n\n## Why\n{why}\n"
        items = []
        for number in range(count):
            front = f"---\nid: {number:010}\nkind: lesson\ncreated: {dates.iso(1.7e9 + number * 3600)}\n---\n"
            items.append(
                Item(f"{number:06}", front + template.format(title=self.sentences(1)[:50], **self.parts()))
            )
        return items

    def conversations(self, count: int) -> list[Item]:
        def exchange() -> str:
            return f"## user\n\n{self.sentences(2)}\n\n## assistant\n\n{self.sentences(6)}\n\n"

        return [Item(f"{n:06}", "".join(exchange() for _ in range(4)), True, 1.7e9) for n in range(count)]
