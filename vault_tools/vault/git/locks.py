"""Takes Git's own lock files, and tells those that a killed command left from those that Git holds."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pygit2

from vault_tools.errors import WriteError
from vault_tools.vault import disk
from vault_tools.vault.git.repository import Repository

# The locks that Git holds for a moment only. It can hold index.lock for as long as an editor is open.
_BRIEF_LOCKS = ("refs/**/*.lock", "logs/**/*.lock", "HEAD.lock", "packed-refs.lock", "config.lock")
# The content of an index lock that is ours.
_TOKEN = b"held by the memory command\n"
_PATIENCE_SECONDS = 5.0
_RETRY_SECONDS = 0.002
# A brief lock that outlasts all these checks, a second in all, has no living owner.
_STALE_CHECKS = 100
_STALE_CHECK_SECONDS = 0.01


@contextmanager
def index_locked(repository: Repository, work_folder: Path) -> Iterator[None]:
    """Hold Git's index lock. The caller holds the vault's write lock, so a lock with our token is stale."""
    lock = repository.folder / "index.lock"
    token = work_folder / "token"
    if _read_start(token) != _TOKEN:
        disk.replace(token, _TOKEN)
    if holds_our_token(lock):
        clear_stale(repository.folder)
    else:
        _wait_to_claim(token, lock)
    try:
        yield
    finally:
        disk.remove(lock)


def holds_our_token(lock: Path) -> bool:
    """Return whether one of our commands made this lock file."""
    return _read_start(lock) == _TOKEN


def foreign_lock(repository: Repository) -> WriteError | None:
    """Return an error if someone else has held the index lock for longer than a writer would wait."""
    lock = repository.folder / "index.lock"
    with suppress(FileNotFoundError):
        if not holds_our_token(lock) and time.time() - lock.stat().st_mtime > _PATIENCE_SECONDS:
            return _lock_error(lock)
    return None


def lock_branch(repository: Repository, transaction: "pygit2.transaction.ReferenceTransaction") -> None:
    """Lock the current branch in `transaction`, waiting a little for whoever holds it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return transaction.lock_ref(repository.branch)
        except (OSError, ValueError, pygit2.GitError) as error:
            if "lock" not in str(error):
                raise
            if time.monotonic() > deadline:
                raise _lock_error(repository.folder / f"{repository.branch}.lock") from error
            time.sleep(_RETRY_SECONDS)


def clear_stale(git_folder: Path) -> None:
    """Remove the brief locks that one of our commands left when it was killed."""
    found = [lock for pattern in _BRIEF_LOCKS for lock in git_folder.glob(pattern)]
    for _ in range(_STALE_CHECKS):
        found = [lock for lock in found if lock.exists()]
        if not found:
            return
        time.sleep(_STALE_CHECK_SECONDS)
    for lock in found:
        lock.unlink(missing_ok=True)


def _wait_to_claim(token: Path, lock: Path) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _claim(token, lock):
        if time.monotonic() > deadline:
            raise _lock_error(lock)
        time.sleep(_RETRY_SECONDS)


def _claim(token: Path, lock: Path) -> bool:
    """Create `lock` as a hard link to `token`. Return False if it exists.

    A link appears together with its content, so no crash leaves a lock that is not recognisably ours.
    """
    with suppress(FileExistsError):
        try:
            os.link(token, lock)
        except OSError:
            # Some file systems have no hard links.
            with open(lock, "xb") as file:
                file.write(_TOKEN)
        return True
    return False


def _read_start(file: Path) -> bytes:
    try:
        with open(file, "rb") as stream:
            return stream.read(len(_TOKEN) + 1)
    except FileNotFoundError:
        return b""


def _lock_error(lock: Path) -> WriteError:
    hint = f"Finish any Git command that is running in the vault. If there is none, delete {lock}."
    return WriteError("locked", f"Git's lock {lock.name} is held in the vault.", hint)
