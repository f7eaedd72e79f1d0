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

_MOVE = "moved by an erasure"


class WorkTree(NamedTuple):
    root: Path
    git: Path


def work_trees(repository: Repository) -> list[WorkTree]:
    """The vault itself, then those that `git worktree add` made."""
    found = [WorkTree(repository.root, repository.folder)]
    for link in sorted(repository.folder.glob("worktrees/*/gitdir")):
        found.append(WorkTree((link.parent / os.fsdecode(link.read_bytes()).strip()).parent, link.parent))
    return found


def require_reachable(repository: Repository) -> None:
    """Refuse a repository of which a part is somewhere that an erasure cannot change."""

    def refuse(problem: str, fix: str) -> VaultError:
        return VaultError("not_erased", f"Nothing was erased, since the vault {problem}.", fix)

    folder, run = repository.folder, repository.command
    if not (repository.root / ".git").is_dir():
        raise refuse("keeps its history elsewhere", "Run this on the repository that its .git file names.")
    if (folder / "objects/info/alternates").exists():
        fix = f"Run `{run('repack -a -d')}`, and delete .git/objects/info/alternates."
        raise refuse("borrows objects from another repository", fix)
    if repository.git.is_shallow or any(folder.glob("objects/pack/*.promisor")):
        raise refuse("is a shallow or partial clone", "Clone it again in full.")
    for tree in work_trees(repository):
        if not (tree.root / ".git").exists():
            fix = f"Bring it back, or run `{run('worktree prune')}`."
            raise refuse(f"has a work tree at {tree.root} that is missing", fix)
        opened = Repository(tree.root).git
        if opened.index.conflicts or opened.state():
            raise refuse(f"has a merge or the like in progress in {tree.root}", "Finish or abort it.")


def names(repository: Repository) -> list[str]:
    return list(repository.git.references)


def tips(repository: Repository) -> list[str]:
    """HEAD's commit comes first."""
    targets = (repository.git.references[name].target for name in names(repository))
    found = [repository.head_id(), *(str(target) for target in targets if isinstance(target, pygit2.Oid))]
    found += [(tree.git / "HEAD").read_text().strip() for tree in work_trees(repository)]
    found += [its_id for log in _logs(repository) for old, new, _, _ in _lines(log) for its_id in (old, new)]
    return [its_id for its_id in dict.fromkeys(found) if re.fullmatch("(?!0{40})[0-9a-f]{40}", its_id)]


def logged(repository: Repository) -> Iterator[tuple[str, str]]:
    """The commit and the message of every line of every reflog."""
    return ((new, message) for log in _logs(repository) for _, new, _, message in _lines(log))


def move(
    repository: Repository,
    images: Mapping[str, str],
    renames: Mapping[str, str],
    reword: Callable[[str, str], str],
) -> None:
    """Safe to repeat. `reword(commit, message)` gives what a reflog may still say."""
    git = repository.git
    for name in names(repository):
        reference = git.references[name]
        if image := images.get(str(reference.target)):
            reference.set_target(image, _MOVE)
        if name in renames and name.startswith("refs/heads/"):
            branch = git.branches.local[name.removeprefix("refs/heads/")]
            branch.rename(renames[name].removeprefix("refs/heads/"), True)
        elif name in renames:
            reference.rename(renames[name])
    for tree in work_trees(repository):
        if image := images.get((tree.git / "HEAD").read_text().strip()):
            disk.replace(tree.git / "HEAD", f"{image}\n".encode())
    for log in _logs(repository):
        lines = (
            f"{images.get(old, old)} {images.get(new, new)} {who}\t{reword(new, message)}\n"
            for old, new, who, message in _lines(log)
            if message != _MOVE
        )
        disk.replace(log, "".join(lines).encode(errors="surrogateescape"))
    # An old value stays in packed-refs for as long as a loose file only overrides it.
    if (repository.folder / "packed-refs").exists():
        git.references.compress()


def _logs(repository: Repository) -> list[Path]:
    files = (file for tree in work_trees(repository) for file in (tree.git / "logs").rglob("[!.]*"))
    return [file for file in files if file.is_file()]


def _lines(log: Path) -> Iterator[tuple[str, str, str, str]]:
    for line in filter(None, log.read_bytes().decode(errors="surrogateescape").split("\n")):
        who, _, message = line[82:].partition("\t")
        yield line[:40], line[41:81], who, message
