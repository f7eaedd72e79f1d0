"""What a reader makes of a file: items for the vault, and what it had to leave out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import limits

# A character takes up to four bytes, and the front matter needs room too.
PART_CHARS = limits.FILE_BYTES // 5


class Item(NamedTuple):
    """One Markdown file to be, not yet masked. `identity` stays the same when its source changes.

    `name` is a title, unless it `keeps_name` as a file. `revised` orders the versions of a chat.
    """

    area: Literal["conversations", "imports", "logs", "projects", "global"]
    folders: tuple[str, ...]
    name: str
    text: str
    identity: str
    origin: str
    date: float
    revised: float = 0
    proposed: bool = False
    keeps_name: bool = False
    original: bytes | None = None


class Skipped(NamedTuple):
    """`is_damage` tells a fault in the input from something that is left out on purpose."""

    item: str
    reason: str
    is_damage: bool = False


class Notice(NamedTuple):
    message: str


class Options(NamedTuple):
    """With `only_from`, only transcripts count, of sessions that ran below one of these folders."""

    guidance: Literal["projects", "global"] = "projects"
    only_from: tuple[Path, ...] = ()
    personal: tuple[str, ...] = ()


Found = Iterator[Item | Skipped | Notice]


def damaged(problem: str, hint: str) -> VaultError:
    """For a reader to raise. Whoever catches it knows the file's name."""
    return VaultError("bad_input", problem, hint)


def pieces(text: str) -> list[str]:
    """`text` in lengths that a file of the vault can hold, cut between lines where it has any."""
    found, start = [], 0
    while len(text) - start > PART_CHARS:
        end = text.rfind("\n", start + PART_CHARS // 2, start + PART_CHARS) + 1 or start + PART_CHARS
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]
