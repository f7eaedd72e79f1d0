"""Replaces and removes files so that a crash leaves the old bytes or the new, never a mixture."""

import os
import stat
from contextlib import suppress
from pathlib import Path

PENDING = ".memory-pending"


def replace(file: Path, data: bytes, mode: int = 0o666) -> None:
    """The caller holds the lock that guards this folder. An existing file keeps its permissions."""
    new_folders = [folder for folder in file.parents if not folder.exists()]
    file.parent.mkdir(parents=True, exist_ok=True)
    pending = file.with_name(PENDING)
    pending.unlink(missing_ok=True)
    try:
        with open(pending, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            pending.chmod(stat.S_IMODE(file.stat().st_mode))
        pending.replace(file)
    finally:
        pending.unlink(missing_ok=True)
    for changed in (file, *new_folders):
        sync_folder(changed.parent)


def remove(file: Path, root: Path) -> None:
    """Remove `file`, and the folders that this leaves empty below the top ones of `root`."""
    file.unlink(missing_ok=True)
    sync_folder(file.parent)
    with suppress(OSError):
        for folder in file.relative_to(root).parents[:-2]:
            (root / folder).rmdir()


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot open or sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
