"""Finds what was changed by hand since the last commit, and what of it has to be held back."""

from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import commit_policy, layout, paths, pending_erasure
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.writer import Change

_TRACKED_DOT_FILES = (".gitignore", ".gitattributes")


class HandEdits(NamedTuple):
    ready: list[Change]
    held: dict[str, VaultError]


def belongs(path: str) -> bool:
    """Not an editor's file, nor an agent's settings at the top of the vault, which could run a program."""
    is_settings = path.startswith(".") and not path.lower().endswith(".md")
    return path in _TRACKED_DOT_FILES or not (is_settings or layout.is_ignored(path))


@dataclass(frozen=True)
class Held:
    path: str
    reason: str


def find(repository: Repository, allow_secret: bool = False) -> HandEdits:
    edits = HandEdits([], {})
    unstaged = set(repository.staged_as_deleted())
    changed = unstaged.union(repository.differing()) - pending_erasure.withheld(repository.root)
    differing = repository.committed(sorted(changed))
    found: dict[str, bytes | None] = {}
    for path, committed in differing.items():
        if committed == NEW and not belongs(path):
            continue
        try:
            if paths.real(repository.root, path) != path:
                raise VaultError(
                    "bad_path", f"{path} is a link, and links are not committed.", "Copy the file in."
                )
            data = paths.read(repository.root, path)
        except VaultError as error:
            edits.held[path] = error
        else:
            if revision_of(data) != committed or path in unstaged:
                found[path] = data
    for path, data in found.items():
        before = repository.blob(differing[path])
        problem = commit_policy.alters_decision(path, before, data)
        if problem := problem or commit_policy.objection(path, before, data, allow_secret):
            edits.held[path] = problem
        else:
            edits.ready.append(Change(path, revision_of(data), data))
    return edits
