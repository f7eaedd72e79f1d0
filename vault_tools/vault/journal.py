"""The record of a write in progress, from which the next command can finish it after a crash."""

import json
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import disk


class Move(NamedTuple):
    """One file's revisions: at HEAD and on disk before the write, and the one it is to have.

    The journal stores the fields in this order.
    """

    path: str
    committed: str
    old: str
    new: str


class Intent(NamedTuple):
    """A whole write. The new bytes are already in Git's object store, so revisions are enough."""

    moves: list[Move]
    message: str


def record(file: Path, intent: Intent) -> None:
    """Write the journal durably."""
    disk.replace(file, json.dumps(intent).encode())


def clear(file: Path) -> None:
    """Remove the journal durably. One that came back after a power cut would repeat its write."""
    disk.remove(file)


def load(file: Path) -> Intent | None:
    """Return the journalled write. None if there is none, or only a damaged one, which cannot be acted on."""
    try:
        rows, message = json.loads(file.read_bytes())
        moves = [Move._make(map(str, row)) for row in rows]
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return Intent(moves=moves, message=str(message))
