"""Creates a Git repository so that a crash leaves a whole one or none."""

import shutil
from pathlib import Path

import pygit2

from vault_tools.vault import disk


def create_repository(git_folder: Path, work_folder: Path) -> None:
    """Fill `git_folder` with an empty repository on the branch main. What it already has stays.

    libgit2 syncs nothing of a new repository, so it builds one in `work_folder`, which is copied.
    """
    draft = work_folder / "new"
    shutil.rmtree(draft, ignore_errors=True)
    pygit2.init_repository(draft, initial_head="main").free()
    source = draft / ".git"
    # HEAD is what makes a folder a repository, so it comes last.
    for path in sorted(source.rglob("*"), key=lambda path: path.name == "HEAD"):
        target = git_folder / path.relative_to(source)
        if path.is_dir():
            disk.make_folder(target)
        elif not target.exists():
            disk.replace(target, path.read_bytes())
    shutil.rmtree(draft)
    # The vault's folder and those above it may be as new as the repository.
    disk.sync_parents(draft)
