"""What a reader makes of a file: items for the vault, and what it had to leave out."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import limits

# A character takes up to four bytes, and the front matter needs room too.
PART_CHARS = limits.FILE_BYTES // 5

# In an origin, this stands between an instruction file and the path of a file that it imports.
INCLUDE_MARK = "#@"

Area = Literal["conversations", "imports", "logs", "handoffs", "projects", "global"]


class Item(NamedTuple):
    """A Markdown file to import, not yet masked."""

    area: Area
    folders: tuple[str, ...]
    # A title from which the file name is made, or with `keeps_name` the file name itself.
    name: str
    text: str
    # Stays the same when the source changes, so that a later import updates this item.
    identity: str
    # Where the item came from, as shown to the person.
    origin: str
    date: float
    # Orders the versions of a chat.
    revised: float = 0
    # Whether it has to wait in the inbox.
    proposed: bool = False
    keeps_name: bool = False
    # The bytes of a file that is kept beside the note.
    original: bytes | None = None
    # Its project, if the source names one. Otherwise it goes to that of the import.
    slug: str | None = None
    # The next two keep an item from being doubled where an earlier version of its reader has been.
    # The text that such a reader made of the same source.
    former_text: str | None = None
    # The identity that the source has if it was kept as a plain file, unrecognised.
    file_identity: str | None = None


class Skipped(NamedTuple):
    """Something that was left out: on purpose, or with `is_damage` for a fault in the input."""

    item: str
    reason: str
    is_damage: bool = False


class Notice(NamedTuple):
    """A warning about the import as a whole."""

    message: str


class RulesRead(NamedTuple):
    """The identities of all that an instruction file holds now. Its other stored rules are outdated."""

    origin: str
    area: str
    identities: list[str]


class Options(NamedTuple):
    """The choices of one import that the readers need to know."""

    # Where rules are proposed.
    guidance: Literal["projects", "global"] = "projects"
    # If given, only transcripts are read, and only of sessions that ran below one of these folders.
    only_from: tuple[Path, ...] = ()
    # The kinds of personal data that the vault masks.
    personal: tuple[str, ...] = ()


Found = Iterator[Item | Skipped | Notice | RulesRead]


def damage_error(problem: str, hint: str) -> VaultError:
    """Return the error for a file that a reader cannot use. Whoever catches it adds the file's name."""
    return VaultError("bad_input", problem, hint)


def split_text(text: str) -> list[str]:
    """Cut `text` into pieces that each fit a file of the vault, between lines where possible."""
    pieces = []
    start = 0
    while len(text) - start > PART_CHARS:
        end = start + PART_CHARS
        line_break = text.rfind("\n", start + PART_CHARS // 2, end)
        if line_break != -1:
            end = line_break + 1
        pieces.append(text[start:end])
        start = end
    pieces.append(text[start:])
    return pieces


def name_part(name: str, number: int) -> str:
    """Return the name of one part of something that was split. The first part keeps the plain name."""
    if number == 1:
        return name
    return f"{name} (part {number})"
