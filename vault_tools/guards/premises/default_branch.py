"""A project's default branch, as a tree that premise checks can look at."""

from functools import cached_property
from pathlib import Path

from vault_tools.guards.premises.project_files import FolderTree, Listing, Tree, Unreadable
from vault_tools.vault import limits
from vault_tools.vault.git import project_repository


class BranchTree:
    def __init__(self, snapshot: project_repository.Snapshot) -> None:
        self._snapshot = snapshot

    def exists(self, path: str) -> bool:
        if not self._snapshot.is_plain(path):
            raise Unreadable(f"{path} is behind a link or in a submodule")
        return self._snapshot.has(path)

    def read(self, path: str) -> bytes:
        if (data := self._snapshot.read(path, limits.FILE_BYTES)) is None:
            raise Unreadable(f"{path} is not a file that can be searched")
        return data

    def listing(self) -> Listing:
        return self._listing

    @cached_property
    def _listing(self) -> Listing:
        return Listing(tuple(self._snapshot.paths()))


def settled(root: Path) -> Tree | None:
    """What the project has settled on: its default branch, or outside Git the folder itself."""
    if snapshot := project_repository.default_branch(root):
        return BranchTree(snapshot)
    return None if (root / ".git").exists() else FolderTree(root)
