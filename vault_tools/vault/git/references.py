"""Everything that keeps a commit alive: references, reflogs with the stash, and each work tree's HEAD."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pygit2

from vault_tools.errors import VaultError
from vault_tools.vault import disk
from vault_tools.vault.git.repository import Repository

# Moving a reference adds a line with this message to its reflog, which is taken out again.
_MOVE_MESSAGE = "moved by an erasure"
_BRANCHES = "refs/heads/"
# A reflog has forty zeros for a reference that did not exist, and a HEAD file may name a branch.
_OBJECT_ID = "(?!0{40})[0-9a-f]{40}"

Reword = Callable[[str, str], str]


class WorkTree(NamedTuple):
    """A checkout, and the Git folder that has its HEAD and its index."""

    root: Path
    git: Path


class _ReflogLine(NamedTuple):
    """One move of a reference. `signature` says who moved it and when."""

    old: str
    new: str
    signature: str
    message: str


def work_trees(repository: Repository) -> list[WorkTree]:
    """Return the vault itself, then the work trees that `git worktree add` made."""
    found = [WorkTree(root=repository.root, git=repository.folder)]
    for link in sorted(repository.folder.glob("worktrees/*/gitdir")):
        dot_git = link.parent / os.fsdecode(link.read_bytes()).strip()
        found.append(WorkTree(root=dot_git.parent, git=link.parent))
    return found


def require_reachable(repository: Repository) -> None:
    """Refuse a repository of which a part is somewhere that an erasure cannot change."""
    if not (repository.root / ".git").is_dir():
        fix = "Run this on the repository that its .git file names."
        raise _not_erased("keeps its history elsewhere", fix)
    if (repository.folder / "objects/info/alternates").exists():
        fix = f"Run `{repository.command('repack -a -d')}`, and delete .git/objects/info/alternates."
        raise _not_erased("borrows objects from another repository", fix)
    if repository.git.is_shallow or any(repository.folder.glob("objects/pack/*.promisor")):
        raise _not_erased("is a shallow or partial clone", "Clone it again in full.")
    for tree in work_trees(repository):
        if not (tree.root / ".git").exists():
            fix = f"Bring it back, or run `{repository.command('worktree prune')}`."
            raise _not_erased(f"has a work tree at {tree.root} that is missing", fix)
        checkout = Repository(tree.root).git
        if checkout.index.conflicts or checkout.state():
            raise _not_erased(f"has a merge or the like in progress in {tree.root}", "Finish or abort it.")


def names(repository: Repository) -> list[str]:
    """Return the full name of every reference."""
    return list(repository.git.references)


def tips(repository: Repository) -> list[str]:
    """Return every id that a reference, a HEAD or a reflog names. The vault's HEAD comes first."""
    found = [repository.head_id()]
    for name in names(repository):
        target = repository.git.references[name].target
        if isinstance(target, pygit2.Oid):
            found.append(str(target))
    found += [_read_head(tree) for tree in work_trees(repository)]
    for reflog in _reflogs(repository):
        for line in _read_reflog(reflog):
            found += [line.old, line.new]
    return [object_id for object_id in dict.fromkeys(found) if re.fullmatch(_OBJECT_ID, object_id)]


def reflog_messages(repository: Repository) -> Iterator[tuple[str, str]]:
    """Yield the commit and the message of every line of every reflog."""
    return ((line.new, line.message) for reflog in _reflogs(repository) for line in _read_reflog(reflog))


def move(
    repository: Repository, images: Mapping[str, str], renames: Mapping[str, str], reword: Reword
) -> None:
    """Point every reference, HEAD and reflog line at the rewritten history. Safe to repeat.

    `images` gives the new id for an old one, and `renames` a new name for a reference.
    `reword(commit, message)` gives what a reflog may still say.
    """
    git = repository.git
    for name in names(repository):
        reference = git.references[name]
        if str(reference.target) in images:
            reference.set_target(images[str(reference.target)], _MOVE_MESSAGE)
        if name in renames:
            _rename(git, reference, renames[name])
    for tree in work_trees(repository):
        head = _read_head(tree)
        if head in images:
            disk.replace(tree.git / "HEAD", f"{images[head]}\n".encode())
    for reflog in _reflogs(repository):
        _rewrite_reflog(reflog, images, reword)
    # An old value stays in packed-refs for as long as a loose file only overrides it.
    if (repository.folder / "packed-refs").exists():
        git.references.compress()


def _rename(git: pygit2.Repository, reference: pygit2.Reference, new_name: str) -> None:
    if reference.name.startswith(_BRANCHES):
        # Renamed as a branch, it takes its section of the config along.
        branch = git.branches.local[reference.name.removeprefix(_BRANCHES)]
        branch.rename(new_name.removeprefix(_BRANCHES), True)
    else:
        reference.rename(new_name)


def _read_head(tree: WorkTree) -> str:
    return (tree.git / "HEAD").read_text().strip()


def _reflogs(repository: Repository) -> list[Path]:
    files = (file for tree in work_trees(repository) for file in (tree.git / "logs").rglob("[!.]*"))
    return [file for file in files if file.is_file()]


def _read_reflog(reflog: Path) -> Iterator[_ReflogLine]:
    for line in reflog.read_bytes().decode(errors="surrogateescape").split("\n"):
        if line:
            old, _, rest = line.partition(" ")
            new, _, rest = rest.partition(" ")
            signature, _, message = rest.partition("\t")
            yield _ReflogLine(old=old, new=new, signature=signature, message=message)


def _rewrite_reflog(reflog: Path, images: Mapping[str, str], reword: Reword) -> None:
    lines = []
    for line in _read_reflog(reflog):
        if line.message != _MOVE_MESSAGE:
            old = images.get(line.old, line.old)
            new = images.get(line.new, line.new)
            lines.append(f"{old} {new} {line.signature}\t{reword(line.new, line.message)}\n")
    disk.replace(reflog, "".join(lines).encode(errors="surrogateescape"))


def _not_erased(problem: str, fix: str) -> VaultError:
    return VaultError("not_erased", f"Nothing was erased, since the vault {problem}.", fix)
