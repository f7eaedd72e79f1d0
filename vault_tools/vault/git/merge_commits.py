"""Reads the two sides of a merge, and makes its result the branch's newest commit."""

from collections.abc import Mapping
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode, SortMode

from vault_tools.vault.git import committing
from vault_tools.vault.git.repository import Repository, TreeReader
from vault_tools.vault.revisions import NEW


class File(NamedTuple):
    """A file in a commit."""

    revision: str
    mode: int = FileMode.BLOB

    @property
    def is_regular(self) -> bool:
        """Whether it is neither a link nor a submodule."""
        return self.mode not in (FileMode.LINK, FileMode.COMMIT)

    @property
    def is_executable(self) -> bool:
        """Whether it may be run."""
        return self.mode == FileMode.BLOB_EXECUTABLE


ABSENT = File(NEW)


def files(repository: Repository, commit: str | None) -> dict[str, File]:
    """Return every file of a commit, by path."""
    if commit is None:
        return {}
    found = {}
    # A diff against the empty tree is libgit2's quickest listing.
    for delta in repository.git[commit].peel(pygit2.Tree).diff_to_tree().deltas:
        file = delta.old_file
        found[file.raw_path.decode(errors="surrogateescape")] = File(str(file.id), file.mode)
    return found


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    """Return the newest common ancestor of two commits, or None."""
    base = repository.git.merge_base(one, other)
    return None if base is None else str(base)


def commits_only_in(repository: Repository, tip: str, other_tip: str) -> list[str]:
    """Return the commits that `tip` has and `other_tip` lacks, newest first."""
    walker = repository.git.walk(tip, SortMode.TOPOLOGICAL)
    walker.hide(other_tip)
    return [str(commit.id) for commit in walker]


def folder_at(repository: Repository, commit: str, path: str) -> dict[str, str]:
    """Return the revision of each name in one folder of a commit."""
    folder = TreeReader(repository.git[commit].peel(pygit2.Tree)).folder(path)
    return {entry.name or "": str(entry.id) for entry in folder or ()}


def join(repository: Repository, theirs: str, changes: Mapping[str, File], may_adopt: bool) -> str:
    """Write a merge of HEAD and `theirs` that has HEAD's files with these changes, and return its id.

    With `may_adopt`, `theirs` itself is returned if it has exactly those files. The branch does not move.
    """
    git = repository.git
    our_commit = git.head.peel(pygit2.Commit)
    their_commit = git[theirs].peel(pygit2.Commit)
    index = pygit2.Index()
    index.read_tree(our_commit.tree)
    # Removals come first, since a new file may take the name of a folder that goes.
    for path, file in changes.items():
        if file == ABSENT:
            index.remove(path)
    for path, file in changes.items():
        if file != ABSENT:
            index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=file.revision), FileMode(file.mode)))
    tree = index.write_tree(git)
    if may_adopt and tree == their_commit.tree_id:
        return theirs
    signature = pygit2.Signature(*committing.COMMITTER)
    parents = [our_commit.id, their_commit.id]
    return str(git.create_commit(None, signature, signature, "sync: merge\n", tree, parents))


def advance(repository: Repository, commit: str) -> None:
    """Move the branch to `commit`. The caller holds the index lock, which keeps `git commit` out."""
    repository.sync_objects()
    repository.git.set_ident(*committing.COMMITTER)
    repository.git.references[repository.branch].set_target(commit, "sync")
