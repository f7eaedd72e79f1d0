"""Replaces and removes files so that a crash leaves the old bytes or the new, never a mixture."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PENDING = ".memory-pending"


def replace(
    file: Path,
    data: bytes | Iterable[bytes],
    mode: int = 0o666,
    unsynced: set[Path] | None = None,
    by_file: bool = False,
) -> None:
    """Write `file` atomically and durably. An existing file keeps its permissions, and a new one gets `mode`.

    The caller holds the lock that guards this folder. With `by_file` the lock guards this file alone, and
    others in its folder may be replaced meanwhile.
    With `unsynced`, the folders that changed are added to it, for the caller to sync.
    """
    new_folders = [folder for folder in file.parents if not folder.exists()]
    file.parent.mkdir(parents=True, exist_ok=True)
    pending = file.with_name(f".{file.name}{PENDING}" if by_file else PENDING)
    pending.unlink(missing_ok=True)
    try:
        _write_new(pending, data, mode)
        with suppress(FileNotFoundError):
            pending.chmod(stat.S_IMODE(file.stat().st_mode))
        pending.replace(file)
    finally:
        pending.unlink(missing_ok=True)
    for changed in (file, *new_folders):
        if unsynced is None:
            sync_folder(changed.parent)
        else:
            unsynced.add(changed.parent)


def place_all(root: Path, files: Iterable[tuple[str, bytes | None]]) -> None:
    """Replace each file, or with None remove it. A folder is synced once, however many change in it."""
    unsynced: set[Path] = set()
    for path, data in files:
        if data is None:
            unsynced.update(_remove(root / path, root))
        else:
            replace(root / path, data, unsynced=unsynced)
    for folder in unsynced:
        sync_folder(folder)


def remove(file: Path) -> None:
    """Remove `file` durably, if it is there."""
    file.unlink(missing_ok=True)
    sync_folder(file.parent)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """Create `folder` durably, with any missing parent. Only `folder` itself gets `mode`."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=mode, exist_ok=True)
        sync_folder(folder.parent)


def sync_file(file: Path) -> None:
    """Make the bytes of a file durable, after they were written by something that does not."""
    with open(file, "rb+") as stream:
        os.fsync(stream.fileno())


def sync_tree(top: Path) -> None:
    """Make durable the names in `top` and in every folder below it, and that `top` is there or gone."""
    for folder, _, _ in os.walk(top, topdown=False):
        sync_folder(Path(folder))
    sync_folder(top.parent)


def sync_parents(path: Path) -> None:
    """Make durable the name of `path`, and those of all the folders above it."""
    for folder in path.parents:
        sync_folder(folder)


def sync_folder(folder: Path) -> None:
    """Make the names in `folder` durable, where the system can."""
    # Windows and some network file systems cannot open or sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _write_new(file: Path, data: bytes | Iterable[bytes], mode: int) -> None:
    pieces = [data] if isinstance(data, bytes) else data
    with open(file, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.writelines(pieces)
        stream.flush()
        os.fsync(stream.fileno())


def _remove(file: Path, root: Path) -> list[Path]:
    """Remove `file` and the folders that this leaves empty. Return the folders that may have changed.

    `root` and the folders directly in it stay.
    """
    file.unlink(missing_ok=True)
    folders = [root / folder for folder in file.relative_to(root).parents]
    with suppress(OSError):
        for folder in folders:
            if root not in (folder, folder.parent):
                folder.rmdir()
    return folders
