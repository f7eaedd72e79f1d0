"""Follows the absolute paths that the first release stored into a home folder that has moved since."""

import os
from collections.abc import Iterable
from pathlib import Path

from vault_tools.vault import app_dirs, layout
from vault_tools.vault.folders import is_same_folder


def former_home(stored_paths: Iterable[str]) -> Path | None:
    """Return where HOME was when these paths were stored, if that was elsewhere and can be told."""
    for stored in filter(_is_outdated, stored_paths):
        for folder in Path(stored).parents:
            if _was_home(folder, Path(stored)):
                return folder
    return None


def follow(stored: str, old_home: Path | None) -> Path:
    """Return the real path that a stored one stands for now."""
    path = Path(os.path.expanduser(stored))
    if old_home and path.is_relative_to(old_home) and _is_outdated(stored):
        path = app_dirs.real_home() / path.relative_to(old_home)
    return Path(os.path.realpath(path))


def _is_outdated(stored: str) -> bool:
    """Return whether an absolute path, which was real when it was stored, is now missing or behind a link."""
    return os.path.isabs(stored) and (not os.path.exists(stored) or os.path.realpath(stored) != stored)


def _was_home(folder: Path, outdated: Path) -> bool:
    """Return whether a vault of `folder/.agents` is now in our own, or has left its stores with us."""
    ours = app_dirs.agents_home()
    theirs = folder / ours.name
    if folder == app_dirs.real_home() or (theirs.exists() and not is_same_folder(theirs, ours)):
        return False
    if outdated.parent == theirs and (ours / outdated.name / layout.SETTINGS).exists():
        return True
    key = app_dirs.key_of_path(str(theirs / app_dirs.default_vault().name))
    return any(store.is_dir() for store in app_dirs.vault_folders(key))
