"""Reads the model-labelled lessons and prompts, and lays the lessons out as a vault."""

from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import editing, naming

SLUG = "app"


class Labelled(NamedTuple):
    """`files` has each lesson's text by path. `related` has the path of the lesson that a prompt needs."""

    files: dict[str, str]
    related: dict[str, str]
    unrelated: list[str]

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
            title, *parts = line.split(" | ")
            path = f"projects/{SLUG}/{naming.stem(title)}.md"
            lesson = dict(zip(("premise", "guidance", "why"), parts, strict=True))
            found.files[path] = editing.compose("lesson", title, lesson, {})
    return found
