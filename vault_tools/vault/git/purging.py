"""Takes erased versions out of Git's index, and drops every object that nothing refers to any more."""

import hashlib
import shutil
import struct
from pathlib import Path

import pygit2
from pygit2.enums import FileMode

from vault_tools.errors import VaultError
from vault_tools.vault import disk
from vault_tools.vault.git import program, references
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
    entries = pygit2.Index(str(tree.git / "index"))
    return {entry.path: str(entry.id) for entry in entries if entry.mode != FileMode.COMMIT}


def filter_index(tree: references.WorkTree, work_folder: Path, change: Rewrite) -> None:
    """The caller holds the index lock. Other entries keep their flags and their cached file times."""
    real, side = tree.git / "index", work_folder / "index"
    if not real.exists():
        return
    (work_folder / "index.lock").unlink(missing_ok=True)
    side.unlink(missing_ok=True)
    shutil.copy2(real, side)
    index = pygit2.Index(str(side))
    for entry in list(index):
        path, revision = change.path(entry.path), change.revision(entry.path, str(entry.id))
        if (path, revision) != (entry.path, str(entry.id)):
            index.remove(entry.path)
            if revision != NEW:
                index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=revision), entry.mode))
    index.write()
    disk.replace(real, _without_extensions(side.read_bytes()))
    side.unlink()


def _without_extensions(index: bytes) -> bytes:
    """They are caches of folder names and old blobs, and libgit2 has no call that drops them."""
    (version, count), at = struct.unpack_from(">II", index, 4), 12
    for _ in range(count):
        name = at + (64 if index[at + 60] & 0x40 else 62)
        if version == 4:
            while index[name] & 0x80:
                name += 1
            at = index.index(0, name + 1) + 1
        else:
            at += (index.index(0, name) - at + 8) & ~7
    return index[:at] + hashlib.sha1(index[:at], usedforsecurity=False).digest()


def purge(repository: Repository) -> None:
    folders = [tree.git for tree in references.work_trees(repository)]
    for leftover in [found for folder in folders for name in _LEFTOVERS for found in folder.glob(name)]:
        shutil.rmtree(leftover, ignore_errors=True) if leftover.is_dir() else leftover.unlink(missing_ok=True)
    repository.git.free()
    try:
        for command in (("repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index"), ("prune",)):
            done = program.run(repository.root, *command)
            if done.returncode:
                hint = f"Check that the disk has room, and run `{repository.command('fsck')}`."
                raise VaultError("git_failed", f"`git {command[0]}` failed: {done.stderr.strip()}", hint)
    finally:
        # libgit2 would go on answering from its cache, and from the packs that it still has open.
        repository.git = Repository(repository.root).git
    for pack in repository.folder.glob("objects/pack/*.pack"):
        if not pack.with_suffix(".idx").exists():
            pack.unlink()
