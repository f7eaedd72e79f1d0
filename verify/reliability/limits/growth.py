"""What grows in a vault that is in use, and the commands whose cost could grow with it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from verify.reliability.limits import contents
from verify.reliability.limits.contents import FIRST_FILE, Prose


class Dimension(NamedTuple):
    """One thing that grows. `build` fills a HOME to a size, and the commands then run there in order."""

    usual: int
    build: Callable[[Path, int, Prose], None]
    commands: dict[str, tuple[str, ...]]


def _without_arguments(*names: str) -> dict[str, tuple[str, ...]]:
    return {name: (name,) for name in names}


_LESSON = ("--premise", "It is so.", "--guidance", "Never deploy on Friday.", "--why", "It failed.")
_CHECKPOINT = ("checkpoint", "--conversation", "a", "--idempotency-key")
_HISTORY_READERS = {
    "history": ("history", FIRST_FILE),
    "index --retired": ("index", "--retired"),
    "import": ("import", "a.md"),
}
_DAILY = {
    "first search": ("search", "deploy"),
    "search": ("search", "deploy", "friday"),
    "context": ("context", "deploy"),
    "capture": ("capture", *_LESSON),
    **_without_arguments("status", "doctor"),
}
_TEXT_READERS = {
    **_DAILY,
    "search --regex": ("search", "--regex", r"d\w+y"),
    **_without_arguments("read", "index", "conflicts", "curate"),
}

DIMENSIONS = {
    "entries": Dimension(
        usual=1_000,
        build=contents.write_entries,
        commands={**_TEXT_READERS, **_HISTORY_READERS, "export": ("export", "a.pack", "--password", "word")},
    ),
    "sections of a note": Dimension(usual=500, build=contents.write_sections, commands=_TEXT_READERS),
    "lessons in a file": Dimension(usual=200, build=contents.write_lessons, commands=_TEXT_READERS),
    "characters in a line": Dimension(usual=400_000, build=contents.write_line, commands=_TEXT_READERS),
    "commits": Dimension(
        usual=1_000,
        build=contents.write_history,
        commands={
            **_DAILY,
            **_HISTORY_READERS,
            "diff": ("diff", FIRST_FILE, "1", "2"),
            **_without_arguments("review", "curate"),
        },
    ),
    "candidates": Dimension(
        usual=200,
        build=contents.write_inbox,
        commands={
            **_DAILY,
            "propose": ("propose", "--text", "Deploy from main."),
            **_without_arguments("inbox", "review", "curate"),
        },
    ),
    "events": Dimension(
        usual=1_000,
        build=contents.write_events,
        commands={
            "observe": ("observe", "--content-file", "in"),
            "observe one more": ("observe", '{"tool": "rg"}'),
            **_without_arguments("prefs", "curate"),
        },
    ),
    "turns": Dimension(
        usual=500,
        build=contents.write_turns,
        commands={
            "checkpoint": (*_CHECKPOINT, "1", "--content-file", "in"),
            "checkpoint one more": (*_CHECKPOINT, "2", "--turns", '[{"role": "user", "text": "Hello"}]'),
            "reflect prepare": ("reflect", "prepare", "--conversation", "a"),
            "import": ("import", "a.jsonl"),
            "search": ("search", "deploy", "--kind", "conversation"),
        },
    ),
    "imported items": Dimension(
        usual=300,
        build=contents.write_imports,
        commands={
            "import notes": ("import", "notes"),
            "import notes again": ("import", "notes"),
            "import chats": ("import", "conversations.json"),
            "import rules": ("import", "CLAUDE.md"),
            "import rules again": ("import", "CLAUDE.md"),
        },
    ),
}
