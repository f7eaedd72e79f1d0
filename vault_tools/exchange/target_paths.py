"""Chooses the paths of one import: valid on every system, and distinct whatever the letter case."""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from vault_tools.exchange.items import Item
from vault_tools.text import dates
from vault_tools.vault import naming, paths

# File systems allow 255 bytes, and a number and `.md` may still be added.
_NAME_BYTES = 200
# A longer name is cut to these, which fit together even at four bytes to a character.
_CUT_STEM_BYTES = 160
_CUT_SUFFIX_CHARS = 10

_FORBIDDEN_CHARACTER = re.compile(r'[<>:"|?*\\/\x00-\x1f]')
# A leading dot hides a file, and macOS ignores these invisible characters when it compares names.
_HIDING_PREFIX = re.compile("^[. \u200b-\u200f\u202a-\u202e\u206a-\u206f\ufeff]+")
# The short name of `.git` on Windows.
_GIT_SHORT_NAME = "git~1"


def preferred_path(item: Item, slug: str) -> str:
    """Return the item's path if nothing else is there, without `.md`."""
    day = dates.day(item.date)
    folders: list[str] = [item.area]
    if item.area != "global":
        folders.append(slug)
    folders += map(_portable_name, item.folders)
    if item.area == "conversations":
        month = day.rpartition("-")[0]
        folders.append(month)
    return "/".join([*folders, _file_name(item, day)])


class PathAllocator:
    """Gives out free paths. It lists each folder once, and remembers what it has given out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # For each folder, its names by their folded form.
        self._listings: dict[str, dict[str, str]] = {}
        # For each preferred path, the numbers that have not been tried yet.
        self._numbers: dict[str, Iterator[int]] = {}

    def claim(self, preferred: str, has_original: bool) -> str:
        """Return a free path for a note. Its original goes to the same path without `.md`."""
        *folders, name = preferred.split("/")
        folder = self._claim_folder(folders)
        taken = self._listing(folder)
        numbers = self._numbers.setdefault(folder + name, itertools.count(2))
        free = name
        while not taken.keys().isdisjoint(_needed_names(free, has_original)):
            free = _with_number(name, next(numbers), has_original)
        taken.update(_needed_names(free, has_original))
        return f"{folder}{free}.md"

    def _claim_folder(self, parts: list[str]) -> str:
        """Return the folder's path and a slash, with each part in the spelling that is already there."""
        folder = ""
        for part in parts:
            spelling = self._listing(folder).setdefault(paths.folded(part), part)
            folder += f"{spelling}/"
        return folder

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            self._listings[folder] = paths.names_in(self._root / folder)
        return self._listings[folder]


def _needed_names(name: str, has_original: bool) -> dict[str, str]:
    """Return the names of the files that an item writes, by their folded form."""
    files = [f"{name}.md"]
    if has_original:
        files.append(name)
    return {paths.folded(file): file for file in files}


def _with_number(name: str, number: int, has_original: bool) -> str:
    if not has_original:
        return f"{name}-{number}"
    stem, suffix = os.path.splitext(name)
    return f"{stem}-{number}{suffix}"


def _file_name(item: Item, day: str) -> str:
    if item.keeps_name:
        name = _portable_name(item.name)
    elif item.area in ("conversations", "logs"):
        name = f"{day}-{naming.stem(item.name)}"
    else:
        name = naming.stem(item.name)
    if item.original is not None and name.lower().endswith(".md"):
        # Otherwise the original would be read as a note.
        name += ".txt"
    return name


def _portable_name(name: str) -> str:
    """Return a form of `name` that Linux, macOS, Windows and Git all accept."""
    name = _FORBIDDEN_CHARACTER.sub("-", unicodedata.normalize("NFC", name))
    name = _HIDING_PREFIX.sub("", name)
    if len(name.encode()) > _NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        name = stem.encode()[:_CUT_STEM_BYTES].decode(errors="ignore") + suffix[:_CUT_SUFFIX_CHARS]
    name = name.rstrip(". ") or "unnamed"
    if paths.is_device(name) or name.lower() == _GIT_SHORT_NAME:
        return f"_{name}"
    return name
