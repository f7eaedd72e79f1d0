"""Looks, without changing anything, at the repository of a project."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, RepositoryOpenFlag


class Position(NamedTuple):
    branch: str | None
    commit: str | None


def position(root: Path) -> Position:
    """Where the checkout at `root` stands. Both are None outside Git."""
    with suppress(pygit2.GitError, KeyError, OSError):
        git = pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)
        branch = None if git.head_is_detached else str(git.references["HEAD"].target)
        commit = None if git.head_is_unborn else str(git.head.target)
        return Position(branch and branch.removeprefix("refs/heads/"), commit)
    return Position(None, None)


class Snapshot:
    """The files of one commit."""

    def __init__(self, tree: pygit2.Tree) -> None:
        self._tree = tree

    def is_plain(self, path: str) -> bool:
        """False where a link or a submodule lies on the way, which only a checkout could follow."""
        steps = (step.as_posix() for step in (Path(path), *Path(path).parents[:-1]))
        modes = (self._tree[step].filemode for step in steps if step in self._tree)
        return not any(mode in (FileMode.LINK, FileMode.COMMIT) for mode in modes)

    def has(self, path: str) -> bool:
        return path == "." or path in self._tree

    def read(self, path: str, limit: int) -> bytes | None:
        found = self._tree[path] if path in self._tree else None  # noqa: SIM401 - Tree has no get
        return found.data if isinstance(found, pygit2.Blob) and found.size <= limit else None

    def paths(self) -> list[str]:
        return [
            delta.old_file.raw_path.decode(errors="replace") for delta in self._tree.diff_to_tree().deltas
        ]


def default_branch(root: Path) -> Snapshot | None:
    """The files of the branch that work is merged into, if the repository has one."""
    with suppress(pygit2.GitError, OSError):
        git = pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)
        for name in _default_names(git):
            tips = [git.references.get(f"refs/{where}/{name}") for where in ("heads", "remotes/origin")]
            if commits := [tip.peel(pygit2.Commit) for tip in tips if tip]:
                behind = len(commits) > 1 and git.descendant_of(commits[1].id, commits[0].id)
                return Snapshot(commits[behind].tree)
    return None


def is_ignored(root: Path, path: str) -> bool:
    with suppress(pygit2.GitError, OSError, ValueError):
        return pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH).path_is_ignored(path)
    return False


def _default_names(git: pygit2.Repository) -> Iterator[str]:
    if remote := git.references.get("refs/remotes/origin/HEAD"):
        yield str(remote.target).removeprefix("refs/remotes/origin/")
    yield from ("main", "master", "trunk")
    if len(local := list(git.branches.local)) == 1:
        yield local[0]
