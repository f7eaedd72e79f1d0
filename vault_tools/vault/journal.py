"""The note of a write in progress, from which the next command can finish it after a crash."""

import json
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import disk


class Move(NamedTuple):
    """One file's revisions: at HEAD and on disk before the write, and the one it is to have."""

    path: str
    committed: str
    old: str
    new: str


class Intent(NamedTuple):
    moves: list[Move]
    message: str


def record(file: Path, intent: Intent) -> None:
    """The new bytes are already in Git's object store, so ids are enough."""
    disk.replace(file, json.dumps(intent).encode())


def recall(file: Path) -> Intent | None:
    """None if there is no journal, or only a damaged one, which cannot be acted on."""
    try:
        moves, message = json.loads(file.read_bytes())
        return Intent([Move(*map(str, move)) for move in moves], str(message))
    except (FileNotFoundError, ValueError, TypeError):
        return None
