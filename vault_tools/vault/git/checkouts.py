"""Looks, without changing anything, at the repository of a project."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import RepositoryOpenFlag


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


def default_branch(root: Path) -> pygit2.Tree | None:
    """The files of the branch that work is merged into, if the repository has one."""
    with suppress(pygit2.GitError, OSError):
        git = pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)
        for name in _default_names(git):
            tips = [git.references.get(f"refs/{where}/{name}") for where in ("heads", "remotes/origin")]
            if commits := [tip.peel(pygit2.Commit) for tip in tips if tip]:
                behind = len(commits) > 1 and git.descendant_of(commits[1].id, commits[0].id)
                return commits[behind].tree
    return None


def _default_names(git: pygit2.Repository) -> Iterator[str]:
    if remote := git.references.get("refs/remotes/origin/HEAD"):
        yield str(remote.target).removeprefix("refs/remotes/origin/")
    yield from ("main", "master", "trunk")
    if len(local := list(git.branches.local)) == 1:
        yield local[0]
