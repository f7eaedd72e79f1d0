"""Looks, without changing anything, at the repository of a project."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, RepositoryOpenFlag

from vault_tools.vault import remote_addresses

_USUAL_BRANCHES = ("main", "master", "trunk")


class Position(NamedTuple):
    """Where a checkout stands. It has no branch on a detached HEAD, and no commit before the first."""

    branch: str | None
    commit: str | None


class Snapshot:
    """The files of one commit."""

    def __init__(self, tree: pygit2.Tree) -> None:
        self._tree = tree

    def is_plain(self, path: str) -> bool:
        """Return whether no part of `path` is a link or a submodule, which only a checkout could follow."""
        step = Path(path)
        while step != step.parent:
            name = step.as_posix()
            if name in self._tree and self._tree[name].filemode in (FileMode.LINK, FileMode.COMMIT):
                return False
            step = step.parent
        return True

    def has(self, path: str) -> bool:
        """Return whether there is a file or a folder at `path`."""
        return path == "." or path in self._tree

    def read(self, path: str, limit: int) -> bytes | None:
        """Return a file's bytes. None if there is no such file, or it has more than `limit`."""
        if path not in self._tree:
            return None
        found = self._tree[path]
        if isinstance(found, pygit2.Blob) and found.size <= limit:
            return found.data
        return None

    def paths(self) -> list[str]:
        """Return the path of every file."""
        return _paths_in(self._tree)

    def paths_below(self, folder: str) -> list[str]:
        """Return the path of every file below one folder."""
        if folder not in self._tree:
            return []
        found = self._tree[folder]
        if not isinstance(found, pygit2.Tree):
            return []
        return [f"{folder}/{path}" for path in _paths_in(found)]


class Branch(NamedTuple):
    """A branch, by the full name of its ref, and its files."""

    reference: str
    files: Snapshot

    @property
    def is_remote(self) -> bool:
        """Whether it is a remote's branch, as it was last fetched."""
        return self.reference.startswith("refs/remotes/")

    @property
    def name(self) -> str:
        """Its short name, such as origin/main."""
        return self.reference.split("/", 2)[-1]


class Remotes(NamedTuple):
    """The host and path of a repository's own remote, and those of the others, such as a fork's upstream."""

    own: str | None
    others: list[str]


def position(root: Path) -> Position:
    """Return where the checkout at `root` stands. Both fields are None outside Git."""
    with suppress(pygit2.GitError, KeyError, OSError):
        git = _open(root)
        branch = None
        if not git.head_is_detached:
            branch = str(git.references["HEAD"].target).removeprefix("refs/heads/")
        commit = None if git.head_is_unborn else str(git.head.target)
        return Position(branch=branch, commit=commit)
    return Position(branch=None, commit=None)


def default_branch(root: Path) -> Snapshot | None:
    """Return the files of the branch that work is merged into, if the repository has one."""
    with suppress(pygit2.GitError, OSError):
        git = _open(root)
        for name in _default_branch_names(git):
            commit = _newest_tip(git, name)
            if commit is not None:
                return Snapshot(commit.tree)
    return None


def reviewed_branch(root: Path) -> Branch | None:
    """Return the remote's default branch, or the local one if nothing was ever fetched or pushed.

    Unlike `default_branch`, it leaves out the local commits that nobody else has seen.
    """
    with suppress(pygit2.GitError, KeyError, OSError):
        git = _open(root)
        for name in _reviewed_references(git):
            # A ref may be missing, or lead to a branch that is gone.
            with suppress(KeyError):
                reference = git.references[name].resolve()
                return Branch(reference.name, Snapshot(reference.peel(pygit2.Tree)))
    return None


def remotes(root: Path) -> Remotes:
    """Return the remotes of the repository at `root`. Outside Git there are none."""
    with suppress(pygit2.GitError, OSError, ValueError):
        git = _open(root)
        addresses = {
            remote.name: remote_addresses.normalize(remote.url, root) for remote in git.remotes if remote.url
        }
        own = addresses.pop(_own_remote(git), None)
        return Remotes(own=own, others=list(addresses.values()))
    return Remotes(own=None, others=[])


def is_ignored(root: Path, path: str) -> bool:
    """Return whether the repository at `root` ignores `path`. Outside Git nothing is ignored."""
    with suppress(pygit2.GitError, OSError, ValueError):
        return _open(root).path_is_ignored(path)
    return False


def _open(root: Path) -> pygit2.Repository:
    return pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)


def _paths_in(tree: pygit2.Tree) -> list[str]:
    return [delta.old_file.raw_path.decode(errors="replace") for delta in tree.diff_to_tree().deltas]


def _own_remote(git: pygit2.Repository) -> str:
    """Return the name of the only remote, or else origin."""
    names = [name for name in git.remotes.names() if name]
    return names[0] if len(names) == 1 else "origin"


def _reviewed_references(git: pygit2.Repository) -> list[str]:
    """Return the refs that the reviewed branch may have, the likeliest first."""
    if list(git.branches.remote):
        return [f"refs/remotes/{_own_remote(git)}/{name}" for name in ("HEAD", *_USUAL_BRANCHES)]
    names = list(_USUAL_BRANCHES)
    local_branches = list(git.branches.local)
    if len(local_branches) == 1 and not len(git.remotes):
        names += local_branches
    return [f"refs/heads/{name}" for name in names]


def _default_branch_names(git: pygit2.Repository) -> Iterator[str]:
    """Yield the names that the default branch may have, the likeliest first."""
    remote_head = git.references.get("refs/remotes/origin/HEAD")
    if remote_head:
        yield str(remote_head.target).removeprefix("refs/remotes/origin/")
    yield from _USUAL_BRANCHES
    local_branches = list(git.branches.local)
    if len(local_branches) == 1:
        yield local_branches[0]


def _newest_tip(git: pygit2.Repository, branch: str) -> pygit2.Commit | None:
    """Return the tip of the local branch, or that of origin's if there is none or it is only behind."""
    local = _commit_of(git, f"refs/heads/{branch}")
    remote = _commit_of(git, f"refs/remotes/origin/{branch}")
    if local is None or (remote is not None and git.descendant_of(remote.id, local.id)):
        return remote
    return local


def _commit_of(git: pygit2.Repository, name: str) -> pygit2.Commit | None:
    reference = git.references.get(name)
    return reference.peel(pygit2.Commit) if reference else None
