"""Finds a checkout's Git folder, and compares folders."""

import os
from pathlib import Path

# A `.git` file holds one path.
_GIT_FILE_BYTES = 4096


def git_folder_of(checkout: Path) -> Path:
    """Return `.git`, or the folder that it names where it is a file, as in a worktree or a submodule."""
    marker = checkout / ".git"
    if not marker.is_file():
        return marker
    named = os.fsdecode(marker.read_bytes()[:_GIT_FILE_BYTES]).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(checkout / named))


def common_git_folder_of(checkout: Path) -> Path:
    """Return the Git folder that holds the refs and the settings, which all worktrees share."""
    return shared_folder_of(git_folder_of(checkout))


def shared_folder_of(git_folder: Path) -> Path:
    """Return the Git folder that an added worktree's own one points to, or else `git_folder` itself."""
    pointer = git_folder / "commondir"
    if not pointer.is_file():
        return git_folder
    return Path(os.path.realpath(git_folder / os.fsdecode(pointer.read_bytes()).strip()))


def work_folder_of(root: Path) -> Path:
    """Return our own folder inside the Git folder of the vault at `root`."""
    return git_folder_of(root) / "agent-memory"


def is_same_folder(one: Path, other: Path) -> bool:
    """Return whether two paths name one folder, through a link or on a file system that ignores case."""
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False
