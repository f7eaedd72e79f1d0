"""A person's own tracked files, such as an editor's folder, a link or a submodule.

They could run a program or lead out of the vault, so sync keeps them in the branch and never writes them.
"""

from vault_tools.errors import VaultError
from vault_tools.exchange.sync.sides import Files
from vault_tools.vault import hand_edits, paths
from vault_tools.vault.git.merge_commits import File


def is_written(path: str, file: File) -> bool:
    """Return whether sync may write a file: a regular one, at a plain path where a vault has files."""
    return file.is_regular and _is_plain(path) and hand_edits.belongs(path)


def merge(base: Files, ours: Files, theirs: Files, written: Files) -> Files:
    """Return the own files that the branch keeps beside the `written` ones."""
    own_base = _select(base)
    our_own = _select(ours)
    their_own = _select(theirs)
    merged = {}
    for path in our_own.keys() | their_own.keys():
        if file := _choose(own_base.get(path), our_own.get(path), their_own.get(path)):
            merged[path] = file
    if not merged:
        return {}
    folders = {folder for path in written.keys() | merged.keys() for folder in folders_above(path)}
    return {
        path: file
        for path, file in merged.items()
        if path not in folders and written.keys().isdisjoint([path, *folders_above(path)])
    }


def folders_above(path: str) -> list[str]:
    """Return each folder that `path` lies in, from the top."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _choose(base: File | None, ours: File | None, theirs: File | None) -> File | None:
    """Return the version that stays, if any. The remote's change wins, but no removal wins over a change."""
    if theirs == base:
        return ours
    if theirs is None and ours != base:
        return ours
    return theirs


def _select(files: Files) -> Files:
    """Return the files that are not written, but for those at a path that Git itself would refuse."""
    return {path: file for path, file in files.items() if not is_written(path, file) and _is_plain(path)}


def _is_plain(path: str) -> bool:
    try:
        path.encode()
        return paths.clean(path) == path
    except (VaultError, UnicodeError):
        return False
