"""Reads and writes small files that only this user may read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError

LOCK_SECONDS = 30


def make_private(folder: Path) -> Path:
    """Create `folder`, and any missing parent, for this user alone. Return it."""
    if not folder.is_dir():
        from vault_tools.vault import disk

        make_private(folder.parent)
        disk.make_folder(folder, mode=0o700)
    return folder


def write_private(file: Path, data: bytes) -> None:
    """Replace `file` atomically. A new one is for this user alone."""
    from vault_tools.vault import disk

    make_private(file.parent)
    disk.replace(file, data, mode=0o600, by_file=True)


def read_json(file: Path) -> dict[str, Any]:
    """Return the JSON object in `file`, which is empty if there is no such file."""
    try:
        loaded = json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError:
        loaded = None
    if not isinstance(loaded, dict):
        hint = "Mend it, or delete it to reset it."
        raise VaultError("bad_settings", f"{file} is not a JSON object.", hint)
    return loaded


@contextmanager
def locked(lock: Path) -> Iterator[None]:
    """Hold the lock file `lock`. Raises VaultError if another process keeps it for too long."""
    from filelock import FileLock, Timeout

    make_private(lock.parent)
    try:
        with FileLock(lock, timeout=LOCK_SECONDS):
            yield
    except Timeout:
        message = f"Another command has held {lock} for over {LOCK_SECONDS} seconds."
        raise VaultError("locked", message, "Let it finish, then try again.") from None


@contextmanager
def editing_json(file: Path) -> Iterator[dict[str, Any]]:
    """Read, change and write back a JSON object, with other processes kept out meanwhile."""
    with locked(file.with_name(f"{file.name}.lock")):
        content = read_json(file)
        yield content
        write_private(file, json.dumps(content, indent=2, sort_keys=True).encode() + b"\n")
