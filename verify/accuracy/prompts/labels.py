"""Reads the model-labelled lessons and prompts, and lays the lessons out as a vault."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import naming
from vault_tools.vault.format import editing

SLUG = "app"


class Labelled(NamedTuple):
    """`files` has each lesson's text by path. `related` has the path of the lesson that a prompt needs."""

    files: dict[str, str]
    related: dict[str, str]
    unrelated: list[str]

    def add(self, title: str, premise: str, guidance: str, why: str) -> str:
        path = f"projects/{SLUG}/{naming.stem(title)}.md"
        parts = {"premise": premise, "guidance": guidance, "why": why}
        self.files[path] = editing.compose("lesson", title, parts, {})
        return path

    def write(self, vault: Path) -> None:
        for path, text in self.files.items():
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            (vault / path).write_text(text, encoding="utf-8")


def read(file: Path) -> Labelled:
    found, path = Labelled({}, {}, []), ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("+ "):
            found.related[line[2:]] = path
        elif line.startswith("- "):
            found.unrelated.append(line[2:])
        elif line and not line.startswith("#"):
            path = found.add(*line.split(" | "))
    return found


def of_benchmark(file: Path) -> Labelled:
    """The search benchmark's lessons and questions, which were written apart from the hook's word lists."""
    stored = tomllib.loads(file.read_text(encoding="utf-8"))
    found = Labelled({}, {}, stored["absent"])
    for lesson in stored["lessons"]:
        found.related.update(dict.fromkeys(lesson[4:], found.add(*lesson[:4])))
    return found
