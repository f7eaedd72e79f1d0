"""Reads the decisions and handoffs that memory-core keeps in `~/.agents`, in one folder for each project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange.items import Found, Options, damage_error
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.text.phrases import phrase
from vault_tools.vault import app_dirs, naming

_Area = Literal["logs", "handoffs"]
_AREAS: tuple[_Area, ...] = ("logs", "handoffs")


class Folder(NamedTuple):
    """One project's decisions or handoffs."""

    path: Path
    area: _Area
    slug: str
    files: list[Path]


def find_folders() -> Iterator[Folder]:
    """Yield the projects' folders that hold any Markdown."""
    for area, top in _top_folders().items():
        for path in sorted(top.glob("*/")):
            files = [file for file in path.rglob("*.md") if file.is_file() and file.stat().st_size]
            # A folder whose name is no slug is another program's.
            with suppress(VaultError):
                if files:
                    yield Folder(path=path, area=area, slug=naming.slug(path.name), files=files)


def names_projects(path: Path) -> bool:
    """Return whether a real path is in those folders, so that importing it needs no project."""
    return any(path.is_relative_to(top) for top in _top_folders().values())


def recognises(source: Source) -> bool:
    """Return whether the file is Markdown in one of those folders."""
    return markdown_notes.recognises(source) and _locate(source) is not None


def read(source: Source, options: Options) -> Found:
    """Yield the file as it is, as a decision or a handoff of the project that its folder names."""
    place = _locate(source)
    if place is None:
        problem = "It is not in a project's folder below ~/.agents/logs or ~/.agents/handoffs."
        raise damage_error(problem, phrase("Leave out {--format}."))
    area, folder_name = place
    item = markdown_notes.to_item(source, markdown_notes.read_text(source))
    if area == "handoffs":
        # The file's name becomes that of a slot, which has to be typed.
        item = item._replace(keeps_name=False)
    yield item._replace(area=area, folders=(), slug=naming.slug(folder_name))


def _top_folders() -> dict[_Area, Path]:
    """Return the two folders by their area. One that is a link is the vault's shortcut, and is left out."""
    home = Path(os.path.realpath(app_dirs.agents_home()))
    return {area: home / area for area in _AREAS if not os.path.islink(home / area)}


def _locate(source: Source) -> tuple[_Area, str] | None:
    """Return the file's area and the name of its project's folder."""
    if source.on_disk is None or not set(_AREAS).intersection(source.on_disk.parts):
        return None
    for area, top in _top_folders().items():
        if top in source.on_disk.parent.parents:
            return area, source.on_disk.relative_to(top).parts[0]
    return None
