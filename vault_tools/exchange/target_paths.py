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

_NAME_BYTES = 200


def wanted(item: Item, slug: str) -> str:
    """Where the item would like to be, without `.md`."""
    top = ["global"] if item.area == "global" else [item.area, slug]
    folders, day = list(map(_portable, item.folders)), dates.iso(item.date)[:10]
    name = _portable(item.name) if item.keeps_name else naming.stem(item.name)
    if item.area in ("conversations", "logs") and not item.keeps_name:
        name = f"{day}-{name}"
    if item.area == "conversations":
        folders.append(day[:7])
    if item.original is not None and name.lower().endswith(".md"):
        name += ".txt"
    return "/".join([*top, *folders, name])


class Places:
    """Lists each folder once, and remembers what it has given out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listings: dict[str, dict[str, str]] = {}
        self._numbers: dict[str, Iterator[int]] = {}

    def claim(self, path: str, has_original: bool) -> str:
        """A free path for the note. An original goes to the same path without `.md`."""
        *folders, name = path.split("/")
        folder = ""
        for part in folders:
            folder += self._listing(folder).setdefault(paths.folded(part), part) + "/"
        taken = self._listing(folder)
        stem, suffix = os.path.splitext(name) if has_original else (name, "")
        numbers = self._numbers.setdefault(folder + name, itertools.count(2))
        numbered = (f"{stem}-{number}{suffix}" for number in numbers)
        for free in itertools.chain([name], numbered):
            needed = {paths.folded(file): file for file in (f"{free}.md", *[free] * has_original)}
            if taken.keys().isdisjoint(needed):
                break
        taken.update(needed)
        return f"{folder}{free}.md"

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            self._listings[folder] = paths.names_in(self._root / folder)
        return self._listings[folder]


def _portable(name: str) -> str:
    name = re.sub(r'[<>:"|?*\\/\x00-\x1f]', "-", unicodedata.normalize("NFC", name))
    name = re.sub("^[. \u200b-\u200f\u202a-\u202e\u206a-\u206f\ufeff]+", "", name)
    if len(name.encode()) > _NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        name = stem.encode()[: _NAME_BYTES - 40].decode(errors="ignore") + suffix[:10]
    name = name.rstrip(". ") or "unnamed"
    return f"_{name}" if paths.is_device(name) or name.lower() == "git~1" else name
