"""Lists the Markdown files of a vault without reading them."""

import os
from collections.abc import Collection, Iterator

from vault_tools.vault import layout, pending_erasure
from vault_tools.vault.visibility import Access, View, visible

Root = str | os.PathLike[str]


def folders(root: Root, view: View, areas: Collection[str]) -> list[str]:
    """The existing folders of these areas that `view` can see into, such as `projects/shop`.

    The name `unfiled` stands for all Markdown that lies outside the layout.
    """
    found = []
    for area in areas:
        if area in layout.PROJECT_AREAS:
            found += sorted(f"{area}/{entry.name}" for entry in _entries(root, area) if _is_folder(entry))
        elif area == layout.UNFILED or os.path.isdir(os.path.join(root, area)):
            found.append(area)
    return [folder for folder in found if visible(view, f"{folder}/any.md", Access())]


def markdown(root: Root, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each `.md` name below `folder`, with its path in the vault. It may be a link or a pipe."""
    found = _unfiled(root) if folder == layout.UNFILED else _walk(root, folder)
    if withheld := pending_erasure.withheld(root):
        return (file for file in found if file[0] not in withheld)
    return found


def all_markdown(root: Root) -> list[str]:
    return sorted(path for path, _ in markdown(root, ""))


def _unfiled(root: Root) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for top in _entries(root, ""):
        if top.name in layout.PROJECT_AREAS:
            loose = _entries(root, top.name)
            yield from ((f"{top.name}/{entry.name}", entry) for entry in loose if _is_markdown(entry))
        elif _is_markdown(top):
            if top.name != layout.README:
                yield top.name, top
        elif _is_folder(top) and top.name not in ("global", layout.INBOX, layout.RECORDS):
            yield from _walk(root, top.name)


def _walk(root: Root, folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        prefix = f"{current}/" if current else ""
        # Each entry caches its stat, so none is kept longer than its reader needs it.
        entries = _entries(root, current)
        while entries:
            entry = entries.pop()
            if entry.is_dir(follow_symlinks=False):
                waiting.append(prefix + entry.name)
            elif entry.name[-3:].lower() == ".md":
                yield prefix + entry.name, entry


def _entries(root: Root, folder: str) -> list[os.DirEntry[str]]:
    location = os.path.join(root, folder)
    if folder and os.path.islink(location):
        return []
    try:
        with os.scandir(location) as entries:
            return [e for e in entries if e.name[0] != "." or not layout.is_ignored_name(e.name)]
    except OSError:
        return []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _is_markdown(entry: os.DirEntry[str]) -> bool:
    return entry.name[-3:].lower() == ".md" and not _is_folder(entry)
