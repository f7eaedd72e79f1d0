"""Runs the `git` program, for the few things that libgit2 does not do."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vault_tools.vault import disk

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# Loose objects are packed once they take this much. One commit in a large folder adds megabytes, so a
# count of objects would not do.
LOOSE_LIMIT_BYTES = 24 * 1024 * 1024

# Git spreads loose objects evenly over its folders, so a quarter of them stands for all.
_OBJECT_FOLDERS = 256
_SAMPLED_FOLDERS = 64
# The least that a file takes on disk.
_BLOCK_BYTES = 4096
# By default Git syncs neither loose objects nor references.
_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsync=all", "-c", "core.fsyncMethod=fsync")
_CONNECTION_VARIABLES = (
    "GIT_SSH",
    "GIT_SSL",
    "GIT_ASKPASS",
    "GIT_PROXY",
    "GIT_HTTP",
    "GIT_TERMINAL",
    "GIT_EXEC_PATH",
)


def run(root: Path, *arguments: str, index: Path | None = None, stdin: str = "") -> "CompletedProcess[str]":
    """Run `git` in the repository at `root`, without hooks. What it changed is on disk afterwards.

    Of Git's variables, only those that say how to reach a remote get through; none can redirect it.
    With `index`, it works on that file in place of its own index.
    """
    # Every write imports this module, and few run the program.
    import subprocess

    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_CONNECTION_VARIABLES)
    }
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    command = ["git", f"--git-dir={root / '.git'}", *_SETTINGS, *arguments]
    done = subprocess.run(
        command,
        cwd=root,
        env=environment,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    # Git syncs no folder. New packs are synced first, then the loose objects, and the references last.
    for folder in (".git/objects/pack", ".git/objects", ".git"):
        disk.sync_tree(root / folder)
    return done


def loose_bytes(git_folder: Path) -> int:
    """Return an estimate of the room that loose objects take."""
    total = 0
    for number in range(_SAMPLED_FOLDERS):
        with suppress(OSError), os.scandir(git_folder / "objects" / f"{number:02x}") as files:
            total += sum(max(_BLOCK_BYTES, file.stat().st_size) for file in files)
    return total * _OBJECT_FOLDERS // _SAMPLED_FOLDERS


def repack(root: Path) -> str | None:
    """Pack all objects, dropping none. Return what went wrong, if anything did."""
    try:
        done = run(root, "repack", "-a", "-d", "-q", "--keep-unreachable")
    except OSError as error:
        return f"git could not be started ({error.strerror})"
    return done.stderr.strip() if done.returncode else None
