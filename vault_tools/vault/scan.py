"""Lists the Markdown files of a vault without reading them."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from vault_tools.vault import layout, pending_erasure
from vault_tools.vault.visibility import Access, View, visible

Root = str | os.PathLike[str]

_SUFFIX = ".md"
_SUFFIX_START = -len(_SUFFIX)


def folders(root: Root, view: View, areas: Collection[str]) -> list[str]:
    """Return the existing folders of these areas that `view` can see into, such as `projects/shop`.

    The name `unfiled` stands for all Markdown that lies outside the layout.
    """
    found = []
    for area in areas:
        if area in layout.PROJECT_AREAS:
            found += sorted(f"{area}/{entry.name}" for entry in _list_folder(root, area) if _is_folder(entry))
        elif area == layout.UNFILED or os.path.isdir(os.path.join(root, area)):
            found.append(area)
    return [folder for folder in found if visible(view, f"{folder}/any.md", Access())]


def markdown(root: Root, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield the vault path and the entry of each `.md` name below `folder`. It may be a link or a pipe."""
    found = _walk_unfiled(root) if folder == layout.UNFILED else _walk(root, folder)
    withheld = pending_erasure.withheld_paths(root)
    if withheld:
        return ((path, entry) for path, entry in found if path not in withheld)
    return found


def all_markdown(root: Root) -> list[str]:
    """Return the path of every Markdown file in the vault, in order."""
    return sorted(path for path, _ in markdown(root, ""))


def linked_folders(root: Root) -> list[str]:
    """Return the areas and the projects' folders that are links, which no read follows."""
    areas = (*layout.AREAS, layout.INBOX, layout.RECORDS)
    found = [area for area in areas if os.path.islink(os.path.join(root, area))]
    for area in layout.PROJECT_AREAS:
        links = (entry for entry in _list_folder(root, area) if entry.is_symlink())
        found += sorted(f"{area}/{link.name}" for link in links if not _is_markdown(link))
    return found


def _walk_unfiled(root: Root) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for top in _list_folder(root, ""):
        if top.name in layout.PROJECT_AREAS:
            for entry in _list_folder(root, top.name):
                if _is_markdown(entry):
                    yield f"{top.name}/{entry.name}", entry
        elif _is_markdown(top):
            if top.name != layout.README:
                yield top.name, top
        elif _is_folder(top) and top.name not in layout.VAULT_WIDE_AREAS:
            yield from _walk(root, top.name)


def _walk(root: Root, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    # Every search runs this for every file, so the loop calls no function of ours.
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        prefix = f"{current}/" if current else ""
        for entry in _list_folder(root, current):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(prefix + entry.name)
            elif entry.name[_SUFFIX_START:].lower() == _SUFFIX:
                yield prefix + entry.name, entry


def _list_folder(root: Root, folder: str) -> Iterator[os.DirEntry[str]]:
    """Yield the entries that are not ignored. A folder that is a link, or cannot be read, has none."""
    location = os.path.join(root, folder)
    if folder and os.path.islink(location):
        return
    # One at a time, since the entries of a large folder would together take tens of megabytes.
    with suppress(OSError), os.scandir(location) as entries:
        for entry in entries:
            if entry.name[0] != "." or not layout.is_ignored_name(entry.name):
                yield entry


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _is_markdown(entry: os.DirEntry[str]) -> bool:
    return entry.name.lower().endswith(_SUFFIX) and not _is_folder(entry)
