"""Commits exactly the given files, beside a person's own Git, without disturbing anything else.

The order matters. Moving the branch before writing the index lost about one write in a hundred to a
`git commit` that ran at the same moment. This order lost none:

1. The caller takes Git's index lock, with `locks.index_locked`.
2. Lock the branch, and only then read its tip.
3. Replace the index.
4. Move the branch, which ends its lock.
5. The caller releases the index lock.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from vault_tools.vault import disk
from vault_tools.vault.git import locks
from vault_tools.vault.git.repository import Repository, unmerged_paths
from vault_tools.vault.journal import Move
from vault_tools.vault.revisions import NEW

COMMITTER = ("Agent Memory", "memory@localhost")
# A commit of up to this many files names each in a `Path:` trailer, so that `history` need not open its tree.
LISTED_PATHS = 20


def commit(repository: Repository, work_folder: Path, revisions: Mapping[str, str], message: str) -> str:
    """Make HEAD and the index hold these revisions, and return HEAD's id. It moves only if it has to."""
    git = repository.git
    branch = repository.branch
    committer = pygit2.Signature(*COMMITTER)
    with git.transaction() as transaction:
        locks.lock_branch(repository, transaction)
        parent = repository.head()
        tree = _edit_tree(git, parent.tree if parent else None, revisions).write()
        stage(repository, work_folder, revisions)
        if parent and tree == parent.tree_id:
            return str(parent.id)
        message += _path_trailers(revisions)
        parents = [parent.id] if parent else []
        commit_id = git.create_commit(None, _author(git), committer, message, tree, parents)
        repository.sync_objects()
        git.set_ident(*COMMITTER)
        transaction.set_target(branch, commit_id, message=message.partition("\n")[0])
    return str(commit_id)


def stage(repository: Repository, work_folder: Path, revisions: Mapping[str, str]) -> None:
    """Put these revisions into Git's index. The caller holds the index lock.

    It edits a copy of the file: an index cached in this process could miss what was just staged.
    """
    index_file = repository.folder / "index"
    copy = copy_index(index_file, work_folder)
    index = pygit2.Index(str(copy))
    if not copy.exists() and (head := repository.head()):
        index.read_tree(head.tree)
    unmerged = unmerged_paths(index)
    for path, revision in revisions.items():
        if path in unmerged:
            del index.conflicts[path]
        if revision != NEW:
            index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=revision), FileMode.BLOB))
        elif path in index:
            index.remove(path)
    index.write()
    repository.sync_objects()
    # libgit2 never syncs an index.
    disk.sync_file(copy)
    copy.replace(index_file)
    disk.sync_folder(repository.folder)


def copy_index(index_file: Path, work_folder: Path) -> Path:
    """Return the path of a copy of an index, to be edited. A missing index gives a missing copy.

    A hard link will do, since Git and libgit2 replace an index and never write into it.
    """
    copy = work_folder / "index"
    # A command that was killed may have left either.
    copy.unlink(missing_ok=True)
    (work_folder / "index.lock").unlink(missing_ok=True)
    if index_file.exists():
        _link_or_copy(index_file, copy)
    return copy


def unstage(repository: Repository, work_folder: Path, moves: list[Move]) -> None:
    """Take back from the index what a failed commit had already put there."""
    index = pygit2.Index(str(repository.folder / "index"))
    to_restore = {}
    for move in moves:
        staged = str(index[move.path].id) if move.path in index else NEW
        if staged == move.new:
            to_restore[move.path] = move.committed
    if to_restore:
        stage(repository, work_folder, to_restore)


def _edit_tree(
    git: pygit2.Repository, tree: pygit2.Tree | None, revisions: Mapping[str, str]
) -> pygit2.TreeBuilder:
    """Return `tree` with these revisions, not yet written. A folder that is left empty goes."""
    builder = git.TreeBuilder() if tree is None else git.TreeBuilder(tree)
    by_folder: dict[str, dict[str, str]] = {}
    for path, revision in revisions.items():
        name, _, rest = path.partition("/")
        if rest:
            by_folder.setdefault(name, {})[rest] = revision
        elif revision != NEW:
            builder.insert(name, pygit2.Oid(hex=revision), FileMode.BLOB)
        elif builder.get(name) is not None:
            builder.remove(name)
    for name, inside in by_folder.items():
        entry = builder.get(name)
        old_folder = entry if isinstance(entry, pygit2.Tree) else None
        folder = _edit_tree(git, old_folder, inside)
        if len(folder):
            builder.insert(name, folder.write(), FileMode.TREE)
        elif old_folder is not None:
            builder.remove(name)
    return builder


def _path_trailers(paths: Collection[str]) -> str:
    if len(paths) > LISTED_PATHS or any("\n" in path for path in paths):
        return ""
    return "".join(f"Path: {path}\n" for path in paths)


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _author(git: pygit2.Repository) -> pygit2.Signature:
    """Return the person's Git identity, or ours if they have none."""
    try:
        return git.default_signature
    except (KeyError, ValueError, pygit2.GitError):
        return pygit2.Signature(*COMMITTER)
