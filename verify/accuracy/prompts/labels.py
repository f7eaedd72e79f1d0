"""Reads labelled lessons and prompts, as the files of a vault and what each prompt should bring."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import naming
from vault_tools.vault.format import conversations, editing
from verify.harness.json_lines import read_rows

SLUG = "app"
_MOMENTS = Path(__file__).parents[1] / "moments"
_PARTS = ("premise", "guidance", "why")


class Case(NamedTuple):
    """A prompt, and the paths or ids of which the answer should name one. With none, it should be empty."""

    prompt: str
    expected: tuple[str, ...] = ()


class Project(NamedTuple):
    """The text of each file by path, and the prompts that are sent beside them."""

    files: dict[str, str]
    cases: list[Case]

    def add_lesson(self, texts: Sequence[str], aliases: Sequence[str] = ()) -> str:
        """Add the lesson that has this title, premise, guidance and reason, and return its path."""
        title, *parts = texts
        path = f"projects/{SLUG}/{naming.stem(title)}.md"
        fields = {"aliases": list(aliases)} if aliases else {}
        self.files[path] = editing.compose("lesson", title, dict(zip(_PARTS, parts, strict=True)), fields)
        return path

    def write(self, vault: Path) -> None:
        """Write the files into a vault's folder."""
        for path, text in self.files.items():
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            (vault / path).write_text(text, encoding="utf-8")


def read_moments(with_aliases: bool) -> list[Project]:
    """Return the projects of the moments. Their aliases were written without sight of the prompts."""
    projects: dict[str, Project] = {}
    paths = {}
    for lesson in read_rows(_MOMENTS / "lessons.jsonl"):
        project = projects.setdefault(lesson["project"], Project({}, []))
        texts = [lesson[part] for part in ("title", *_PARTS)]
        paths[lesson["id"]] = project.add_lesson(texts, lesson["aliases"] if with_aliases else ())
    for moment in read_rows(_MOMENTS / "moments.jsonl"):
        if moment["type"] == "prompt":
            expected = tuple(paths[name] for name in moment["gold"])
            projects[moment["project"]].cases.append(Case(moment["prompt"], expected))
    return list(projects.values())


def read_paraphrases(file: Path) -> Project:
    """Return the lessons and prompts of a file in the form of tuning.txt."""
    project = Project({}, [])
    path = ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("+ "):
            project.cases.append(Case(line.removeprefix("+ "), (path,)))
        elif line.startswith("- "):
            project.cases.append(Case(line.removeprefix("- ")))
        elif line and not line.startswith("#"):
            path = project.add_lesson(line.split(" | "))
    return project


def read_benchmark(file: Path) -> Project:
    """Return the search benchmark's lessons and questions."""
    stored = tomllib.loads(file.read_text(encoding="utf-8"))
    project = Project({}, [Case(prompt) for prompt in stored["absent"]])
    for title, premise, guidance, why, *prompts in stored["lessons"]:
        path = project.add_lesson([title, premise, guidance, why])
        project.cases.extend(Case(prompt, (path,)) for prompt in prompts)
    return project


def read_evidence(folder: Path) -> Project:
    """Return chats and decisions, and the bug reports that one of them settles."""
    project = Project({}, [])
    for row in read_rows(folder / "docs.jsonl.xz"):
        fields = {"id": row["id"]}
        if "turns" in row:
            turns = [conversations.Turn(turn["role"], turn["text"]) for turn in row["turns"]]
            text = conversations.compose("", turns, None, fields)
            project.files[f"conversations/{SLUG}/{row['id']}.md"] = text
        else:
            text = editing.with_fields(f"# {row['title']}\n\n## What\n{row['text']}\n", fields)
            project.files[f"logs/{SLUG}/{row['id']}.md"] = text
    for row in read_rows(folder / "queries.jsonl.xz"):
        project.cases.append(Case(row["query"], tuple(row["gold"])))
    return project
