"""Takes erased versions out of Git's index, and drops every object that nothing refers to any more."""

import shutil
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from vault_tools.errors import VaultError
from vault_tools.vault import disk
from vault_tools.vault.git import committing, index_format, program, references
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.rewriting import Rewrite
from vault_tools.vault.revisions import NEW

# What Git leaves behind and makes again when it needs it: messages, old ids, and locks on packs.
_LEFTOVERS = (
    *("*_EDITMSG", "*_MSG", "*_HEAD", "AUTO_MERGE", "gitk.cache", "info/refs", "objects/info/packs"),
    *("objects/info/commit-graph*", "objects/pack/multi-pack-index*", "objects/pack/*.keep"),
    *("objects/**/tmp_*", "objects/pack/.*", "agent-memory/index*"),
)


def staged(tree: references.WorkTree) -> dict[str, str]:
    """Return the revision of each file in a work tree's index."""
    entries = pygit2.Index(str(tree.git / "index"))
    return {entry.path: str(entry.id) for entry in entries if entry.mode != FileMode.COMMIT}


def filter_index(tree: references.WorkTree, work_folder: Path, change: Rewrite) -> None:
    """Apply `change` to a work tree's index. The caller holds the index lock.

    Other entries keep their flags and their cached file times.
    """
    index_file = tree.git / "index"
    if not index_file.exists():
        return
    copy = committing.copy_index(index_file, work_folder)
    index = pygit2.Index(str(copy))
    for entry in list(index):
        path = change.path(entry.path)
        revision = change.revision(entry.path, str(entry.id))
        if path == entry.path and revision == str(entry.id):
            continue
        index.remove(entry.path)
        if revision != NEW:
            index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=revision), entry.mode))
    index.write()
    disk.replace(index_file, index_format.without_extensions(copy.read_bytes()))
    copy.unlink()


def purge(repository: Repository) -> None:
    """Delete every object that no reference, reflog or index reaches. `repository.git` is opened anew."""
    for tree in references.work_trees(repository):
        _remove_leftovers(tree.git)
    repository.git.free()
    # An old reference that a power cut brought back would name an object that is gone.
    disk.sync_tree(repository.folder)
    try:
        _run_git(repository, "repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index")
        _run_git(repository, "prune")
    finally:
        # libgit2 would go on answering from its cache, and from the packs that it still has open.
        repository.git = Repository(repository.root).git
    # Git does not see a pack whose index was never written, and so never removes it.
    for pack in repository.folder.glob("objects/pack/*.pack"):
        if not pack.with_suffix(".idx").exists():
            pack.unlink()


def _remove_leftovers(git_folder: Path) -> None:
    leftovers = [found for pattern in _LEFTOVERS for found in git_folder.glob(pattern)]
    for leftover in leftovers:
        if leftover.is_dir():
            shutil.rmtree(leftover, ignore_errors=True)
        else:
            leftover.unlink(missing_ok=True)


def _run_git(repository: Repository, command: str, *options: str) -> None:
    done = program.run(repository.root, command, *options)
    if done.returncode:
        hint = f"Check that the disk has room, and run `{repository.command('fsck')}`."
        raise VaultError("git_failed", f"`git {command}` failed: {done.stderr.strip()}", hint)
