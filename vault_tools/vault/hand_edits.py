"""Finds what was changed by hand since the last commit, and what of it has to be held back."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import commit_policy, layout, paths, pending_erasure
from vault_tools.vault.change import Change
from vault_tools.vault.format import conflict_markers
from vault_tools.vault.git import left_out
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of

_TRACKED_DOT_FILES = (".gitignore", ".gitattributes")


class HandEdits(NamedTuple):
    """The edits that can be committed, and by path why each of the others cannot."""

    ready: list[Change]
    held: dict[str, VaultError]


@dataclass(frozen=True)
class Held:
    """A hand edit that was held back, as a result reports it."""

    path: str
    reason: str


def find(repository: Repository, allow_secret: bool = False) -> HandEdits:
    """Return the files that differ from HEAD, but for the targets of an unfinished erasure."""
    unmerged = repository.unmerged()
    # These are committed even if they equal HEAD, which puts the index right.
    misstaged = unmerged.union(repository.staged_as_deleted())
    changed = misstaged.union(repository.differing())
    changed -= pending_erasure.withheld_paths(repository.root)
    changed -= left_out.paths(repository)
    committed = repository.committed(sorted(changed))

    held: dict[str, VaultError] = {}
    edited: dict[str, bytes | None] = {}
    for path, revision in committed.items():
        if revision == NEW and not belongs(path):
            continue
        try:
            data = _read_unless_link(repository.root, path)
        except VaultError as error:
            held[path] = error
            continue
        if revision_of(data) != revision or path in misstaged:
            edited[path] = data

    ready = []
    for path, data in edited.items():
        before = repository.blob(committed[path])
        problem = commit_policy.find_altered_decision(path, before, data)
        if problem is None:
            problem = commit_policy.objection(path, before, data, allow_secret)
        if problem is None and path in unmerged:
            problem = _find_conflict(path, data or b"")
        if problem:
            held[path] = problem
        else:
            ready.append(Change(path, revision_of(data), data))
    return HandEdits(ready=ready, held=held)


def belongs(path: str) -> bool:
    """Return whether a new file at `path` belongs in the vault's history.

    An editor's files do not, nor an agent's settings at the top of the vault, which could run a program.
    """
    if path in _TRACKED_DOT_FILES:
        return True
    is_settings = path.startswith(".") and not path.lower().endswith(".md")
    return not is_settings and not layout.is_ignored(path)


def _find_conflict(path: str, data: bytes) -> VaultError | None:
    """Return an error if a file that Git could not merge still has its markers."""
    line = conflict_markers.first_line(data.decode(errors="replace"))
    if line is None:
        return None
    message = f"{path}, line {line}: It has Git conflict markers."
    return VaultError("held_back", message, "Keep one side, and remove the markers.")


def _read_unless_link(root: Path, path: str) -> bytes | None:
    if paths.resolve(root, path) != path:
        raise VaultError("bad_path", f"{path} is a link, and links are not committed.", "Copy the file in.")
    return paths.read(root, path)
