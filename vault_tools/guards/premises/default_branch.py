"""A project's default branch, as a tree that premise checks can look at."""

from functools import cached_property
from pathlib import Path

from vault_tools.guards.premises.project_files import FolderTree, Listing, Tree, Unreadable
from vault_tools.vault import limits
from vault_tools.vault.git import project_repository


class BranchTree:
    """The files of one commit, as a `Tree`."""

    def __init__(self, snapshot: project_repository.Snapshot) -> None:
        self._snapshot = snapshot

    def exists(self, path: str) -> bool:
        """Return whether a file or a folder is there."""
        if not self._snapshot.is_plain(path):
            raise Unreadable(f"{path} is behind a link or in a submodule")
        return self._snapshot.has(path)

    def read(self, path: str) -> bytes:
        """Return the bytes of a file that exists."""
        data = self._snapshot.read(path, limits.FILE_BYTES)
        if data is None:
            raise Unreadable(f"{path} is not a file that can be searched")
        return data

    def listing(self) -> Listing:
        """Return the regular files."""
        return self._listing

    @cached_property
    def _listing(self) -> Listing:
        return Listing(tuple(self._snapshot.paths()))


def settled_tree(root: Path) -> Tree | None:
    """Return what a project has settled on: its default branch, or outside Git the folder itself.

    A repository without a default branch has settled on nothing.
    """
    snapshot = project_repository.default_branch(root)
    if snapshot:
        return BranchTree(snapshot)
    if (root / ".git").exists():
        return None
    return FolderTree(root)
