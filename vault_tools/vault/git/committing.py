"""Commits exactly the given files, beside a person's own Git, without disturbing anything else."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from vault_tools.vault.git import locks
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.journal import Move
from vault_tools.vault.revisions import NEW

COMMITTER = ("Agent Memory", "memory@localhost")
LISTED_PATHS = 20


def commit(repository: Repository, work_folder: Path, revisions: Mapping[str, str], message: str) -> str:
    """Make HEAD and the index hold these revisions. No commit is made if HEAD already does."""
    git, branch = repository.git, repository.branch
    pygit2.settings.enable_fsync_gitdir(True)
    committer = pygit2.Signature(*COMMITTER)
    with git.transaction() as transaction:
        locks.lock_branch(repository, transaction)
        parent = repository.head()
        tree = _with_files(git, parent.tree if parent else None, revisions).write()
        stage(repository, work_folder, revisions)
        if parent and tree == parent.tree_id:
            return str(parent.id)
        if len(revisions) <= LISTED_PATHS and not any("\n" in path for path in revisions):
            message += "".join(f"Path: {path}\n" for path in revisions)
        made = git.create_commit(None, _author(git), committer, message, tree, [parent.id] if parent else [])
        git.set_ident(*COMMITTER)
        transaction.set_target(branch, made, message=message.partition("\n")[0])
    return str(made)


def stage(repository: Repository, work_folder: Path, revisions: Mapping[str, str]) -> None:
    """Edit a linked copy of the index: one cached in this process could miss what was just staged."""
    real, side = repository.folder / "index", work_folder / "index"
    for leftover in (side, work_folder / "index.lock"):
        leftover.unlink(missing_ok=True)
    if existed := real.exists():
        try:
            os.link(real, side)
        except OSError:
            shutil.copy2(real, side)
    index = pygit2.Index(str(side))
    if not existed and (head := repository.head()):
        index.read_tree(head.tree)
    for path, revision in revisions.items():
        if revision != NEW:
            index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=revision), FileMode.BLOB))
        elif path in index:
            index.remove(path)
    index.write()
    with open(side, "rb+") as written:
        os.fsync(written.fileno())
    side.replace(real)


def unstage(repository: Repository, work_folder: Path, moves: list[Move]) -> None:
    """Take back from the index what a failed commit had already put there."""
    index = pygit2.Index(str(repository.folder / "index"))
    staged = {move: str(index[move.path].id) if move.path in index else NEW for move in moves}
    if undone := {move.path: move.committed for move in moves if staged[move] == move.new}:
        stage(repository, work_folder, undone)


def _with_files(
    git: pygit2.Repository, tree: pygit2.Tree | None, files: Mapping[str, str]
) -> pygit2.TreeBuilder:
    builder = git.TreeBuilder() if tree is None else git.TreeBuilder(tree)
    below: dict[str, dict[str, str]] = {}
    for path, revision in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = revision
        elif revision != NEW:
            builder.insert(name, pygit2.Oid(hex=revision), FileMode.BLOB)
        elif builder.get(name) is not None:
            builder.remove(name)
    for name, inner in below.items():
        old = builder.get(name)
        folder = _with_files(git, old if isinstance(old, pygit2.Tree) else None, inner)
        if len(folder):
            builder.insert(name, folder.write(), FileMode.TREE)
        elif isinstance(old, pygit2.Tree):
            builder.remove(name)
    return builder


def _author(git: pygit2.Repository) -> pygit2.Signature:
    try:
        return git.default_signature
    except (KeyError, ValueError, pygit2.GitError):
        return pygit2.Signature(*COMMITTER)
