"""Reads the two sides of a merge, and makes its result the branch's newest commit."""

from collections.abc import Mapping
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from vault_tools.vault.git import committing
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW


class File(NamedTuple):
    revision: str
    is_regular: bool = True
    is_executable: bool = False


ABSENT = File(NEW)


def files(repository: Repository, commit: str | None) -> dict[str, File]:
    if commit is None:
        return {}
    found = (delta.old_file for delta in repository.git[commit].peel(pygit2.Tree).diff_to_tree().deltas)
    return {
        file.raw_path.decode(errors="surrogateescape"): File(
            str(file.id),
            file.mode not in (FileMode.LINK, FileMode.COMMIT),
            file.mode == FileMode.BLOB_EXECUTABLE,
        )
        for file in found
    }


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    base = repository.git.merge_base(one, other)
    return None if base is None else str(base)


def folder_at(repository: Repository, commit: str, path: str) -> dict[str, str]:
    """The revision of each name in one folder of a commit."""
    tree = repository.git[commit].peel(pygit2.Tree)
    folder = tree[path] if path in tree else None  # noqa: SIM401 - Tree has no get
    return {entry.name or "": str(entry.id) for entry in folder} if isinstance(folder, pygit2.Tree) else {}


def join(repository: Repository, theirs: str, revisions: Mapping[str, str], may_adopt: bool) -> str:
    """A commit of HEAD's files with these changes. With `may_adopt`, theirs will do if it has just those."""
    git, index = repository.git, pygit2.Index()
    ours, other = git.head.peel(pygit2.Commit), git[theirs].peel(pygit2.Commit)
    index.read_tree(ours.tree)
    for path, revision in sorted(revisions.items(), key=lambda change: change[1] != NEW):
        if revision == NEW:
            index.remove(path)
        else:
            index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=revision), FileMode.BLOB))
    pygit2.settings.enable_fsync_gitdir(True)
    tree, by = index.write_tree(git), pygit2.Signature(*committing.COMMITTER)
    if may_adopt and tree == other.tree_id:
        return theirs
    return str(git.create_commit(None, by, by, "sync: merge\n", tree, [ours.id, other.id]))


def advance(repository: Repository, commit: str) -> None:
    """The caller holds the index lock, which keeps a person's own `git commit` out."""
    repository.git.set_ident(*committing.COMMITTER)
    repository.git.references[repository.branch].set_target(commit, "sync")
