"""What grows in a vault that is in use, and the commands whose cost could grow with it."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault.git.committing import COMMITTER
from verify.reliability.limits import capped
from verify.reliability.limits.capped import SLUG, VAULT

_FOLDER = f"projects/{SLUG}"
_FIRST = f"{_FOLDER}/0.md"


class Prose:
    """Sentences of made-up words, a few of them common and most of them rare, as in any language."""

    def __init__(self) -> None:
        self._chance = random.Random(0)
        self._words = ["".join(self._chance.choices("etaoinshrdlucm", k=7)) for _ in range(20_000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def words(self, count: int = 8) -> str:
        return " ".join(self._chance.choices(self._words, cum_weights=self._weights, k=count))

    def rule(self) -> str:
        return f"{self._chance.choice(['Always', 'Never'])} deploy {self.words(5)} before {self.words(2)}."

    def lesson(self, level: str = "#") -> str:
        parts = {"Premise": self.words(), "Guidance": self.rule(), "Why": self.words()}
        return f"{level} {self.words(4)}\n\n" + "".join(f"{level}# {k}\n{v}\n\n" for k, v in parts.items())


class Dimension(NamedTuple):
    """`build` is given a HOME and a size. The commands then run there, in order."""

    usual: int
    build: Callable[[Path, int, Prose], None]
    commands: dict[str, tuple[str, ...]]


def _committed(home: Path, *commits: dict[str, str]) -> None:
    stream, committer = [], "{} <{}>".format(*COMMITTER)
    for number, files in enumerate([{"vault.yaml": "format: 1\n"}, *commits]):
        message = "save: entries\n\n" + "".join(f"Path: {path}\n" for path in files if len(files) == 1)
        stream.append(f"commit refs/heads/main\ncommitter {committer} {1_700_000_000 + number} +0000\n")
        stream.append(f"data {len(message)}\n{message}")
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    (home / VAULT).mkdir(parents=True)
    capped.write(home, "a.md", "A note to import.")
    for arguments in ("init -q -b main", "fast-import --quiet", "reset -q --hard"):
        given = "".join(stream) if arguments.startswith("fast-import") else ""
        subprocess.run(["git", *arguments.split()], cwd=home / VAULT, input=given, text=True, check=True)


def _entries(home: Path, size: int, prose: Prose) -> None:
    front = "---\nid: a{:09}\ncreated: 2026-01-01\n---\n"
    _committed(home, {f"{_FOLDER}/{n}.md": front.format(n) + prose.lesson() for n in range(size)})


def _note(home: Path, size: int, prose: Prose) -> None:
    _committed(home, {_FIRST: "".join(f"## {prose.words(3)}\n{prose.rule()}\n\n" for _ in range(size))})


def _line(home: Path, size: int, prose: Prose) -> None:
    _committed(home, {_FIRST: f"deploy {prose.words(size // 8)}"})


def _lessons(home: Path, size: int, prose: Prose) -> None:
    _committed(home, {_FIRST: "".join(prose.lesson("##") for _ in range(size))})


def _history(home: Path, size: int, prose: Prose) -> None:
    _committed(home, *({f"{_FOLDER}/{n % 10}.md": prose.lesson()} for n in range(size)))


def _inbox(home: Path, size: int, prose: Prose) -> None:
    front = "---\ncandidate_id: c{0:09}\ncandidate_action: add\ncandidate_target: {1}/{0}.md\n---\n"
    _committed(home, {f"inbox/{n}.md": front.format(n, _FOLDER) + prose.lesson() for n in range(size)})


def _events(home: Path, size: int, prose: Prose) -> None:
    def events() -> Iterator[dict[str, str]]:
        for number in range(size // 2):
            yield {"tool": "shell", "command": f"rg {prose.words(2)}", "user_action": "accept"}
            yield {"text": prose.words() if number % 10 else f"From now on, always {prose.words(4)}."}

    capped.write(home, "in", json.dumps(list(events())))


def _turns(home: Path, size: int, prose: Prose) -> None:
    turns = [{"role": ("user", "assistant")[n % 2], "text": prose.rule()} for n in range(size)]
    capped.write(home, "in", json.dumps(turns))
    update = {"sessionUpdate": "agent_message_chunk"}
    chunks = ({"params": {"update": {**update, "content": {"text": prose.rule()}}}} for _ in range(10 * size))
    capped.write(home, "a.jsonl", "\n".join(map(json.dumps, chunks)))


def _items(home: Path, size: int, prose: Prose) -> None:
    def chat(number: int) -> object:
        message = {"author": {"role": "user"}, "content": {"parts": [prose.words()]}}
        return {"id": f"c{number}", "title": "New chat", "mapping": {"a": {"message": message}}}

    for number in range(size):
        capped.write(home, f"notes/{number}.md", prose.words(40))
    capped.write(home, "conversations.json", json.dumps(list(map(chat, range(size)))))
    capped.write(home, "CLAUDE.md", "".join(f"- {prose.rule()}\n" for _ in range(size)))


def _plain(*names: str) -> dict[str, tuple[str, ...]]:
    return {name: (name,) for name in names}


_LESSON = ("--premise", "It is so.", "--guidance", "Never deploy on Friday.", "--why", "It failed.")
_CHECKPOINT = ("checkpoint", "--conversation", "a", "--idempotency-key")
_PAST = {
    "history": ("history", _FIRST),
    "index --retired": ("index", "--retired"),
    "import": ("import", "a.md"),
}
_DAILY = {
    "first search": ("search", "deploy"),
    "search": ("search", "deploy", "friday"),
    "context": ("context", "deploy"),
    "capture": ("capture", *_LESSON),
    **_plain("status", "doctor"),
}
_WHOLE = {
    **_DAILY,
    "search --regex": ("search", "--regex", r"d\w+y"),
    **_plain("read", "index", "conflicts", "curate"),
}

DIMENSIONS = {
    "entries": Dimension(
        1_000, _entries, {**_WHOLE, **_PAST, "export": ("export", "a.pack", "--password", "word")}
    ),
    "sections of a note": Dimension(500, _note, _WHOLE),
    "lessons in a file": Dimension(200, _lessons, _WHOLE),
    "characters in a line": Dimension(400_000, _line, _WHOLE),
    "commits": Dimension(
        1_000,
        _history,
        {
            **_DAILY,
            **_PAST,
            "diff": ("diff", _FIRST, "1", "2"),
            **_plain("review", "curate"),
        },
    ),
    "candidates": Dimension(
        200,
        _inbox,
        {
            **_DAILY,
            "propose": ("propose", "--text", "Deploy from main."),
            **_plain("inbox", "review", "curate"),
        },
    ),
    "events": Dimension(
        1_000,
        _events,
        {
            "observe": ("observe", "--content-file", "in"),
            "observe one more": ("observe", '{"tool": "rg"}'),
            **_plain("prefs", "curate"),
        },
    ),
    "turns": Dimension(
        500,
        _turns,
        {
            "checkpoint": (*_CHECKPOINT, "1", "--content-file", "in"),
            "checkpoint one more": (*_CHECKPOINT, "2", "--turns", '[{"role": "user", "text": "Hello"}]'),
            "reflect prepare": ("reflect", "prepare", "--conversation", "a"),
            "import": ("import", "a.jsonl"),
            "search": ("search", "deploy", "--kind", "conversation"),
        },
    ),
    "imported items": Dimension(
        300,
        _items,
        {
            "import notes": ("import", "notes"),
            "import notes again": ("import", "notes"),
            "import chats": ("import", "conversations.json"),
            "import rules": ("import", "CLAUDE.md"),
            "import rules again": ("import", "CLAUDE.md"),
        },
    ),
}
