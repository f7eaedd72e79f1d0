"""Runs the `git` program, for the few things that libgit2 does not do."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

LOOSE_LIMIT_BYTES = 24 * 1024 * 1024

_SAMPLED_FOLDERS = 64
_CONNECTION = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_PROXY", "GIT_HTTP", "GIT_TERMINAL", "GIT_EXEC_PATH")


def run(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Only the variables that say how to reach a remote get through; none can redirect it."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_CONNECTION)}
    command = ["git", f"--git-dir={root / '.git'}", "-c", f"core.hooksPath={os.devnull}", *arguments]
    return subprocess.run(
        command,
        cwd=root,
        env=kept,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )


def loose_bytes(git_folder: Path) -> int:
    """An estimate: ids are uniform, so a quarter of the folders stands for all."""
    total = 0
    for number in range(_SAMPLED_FOLDERS):
        with suppress(OSError), os.scandir(git_folder / "objects" / f"{number:02x}") as files:
            total += sum(max(4096, file.stat().st_size) for file in files)
    return total * 256 // _SAMPLED_FOLDERS


def repack(root: Path) -> str | None:
    """Pack all objects, dropping none. Returns what went wrong, if anything did."""
    try:
        done = run(root, "repack", "-a", "-d", "-q", "--keep-unreachable")
    except OSError as error:
        return f"git could not be started ({error.strerror})"
    return done.stderr.strip() if done.returncode else None
