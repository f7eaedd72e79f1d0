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

_BRIEF = ("refs/**/*.lock", "logs/**/*.lock", "HEAD.lock", "packed-refs.lock", "config.lock")
_TOKEN = b"held by the memory command\n"
_PATIENCE_SECONDS = 5.0


@contextmanager
def index_locked(repository: Repository, work_folder: Path) -> Iterator[None]:
    """Hold Git's index lock. The caller holds the vault's write lock, so a lock with our token is stale."""
    lock, token = repository.folder / "index.lock", work_folder / "token"
    if _content(token) != _TOKEN:
        disk.replace(token, _TOKEN)
    if holds_our_token(lock):
        clear_stale(repository.folder)
    else:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not _claim(token, lock):
            if time.monotonic() > deadline:
                raise _locked(lock)
            time.sleep(0.002)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def holds_our_token(lock: Path) -> bool:
    return _content(lock) == _TOKEN


def foreign_lock(repository: Repository) -> WriteError | None:
    """An index lock that someone else has held for longer than a writer would wait."""
    lock = repository.folder / "index.lock"
    with suppress(FileNotFoundError):
        if not holds_our_token(lock) and time.time() - lock.stat().st_mtime > _PATIENCE_SECONDS:
            return _locked(lock)
    return None


def lock_branch(repository: Repository, transaction: "pygit2.transaction.ReferenceTransaction") -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return transaction.lock_ref(repository.branch)
        except (OSError, ValueError, pygit2.GitError) as error:
            if "lock" not in str(error):
                raise
            if time.monotonic() > deadline:
                raise _locked(repository.folder / f"{repository.branch}.lock") from error
            time.sleep(0.002)


def clear_stale(git_folder: Path) -> None:
    """For after one of our commands was killed. Git itself holds these for a moment only."""
    found = [lock for pattern in _BRIEF for lock in git_folder.glob(pattern)]
    for _ in range(100):
        if not (found := [lock for lock in found if lock.exists()]):
            return
        time.sleep(0.01)
    for lock in found:
        lock.unlink(missing_ok=True)


def _claim(token: Path, lock: Path) -> bool:
    """A link appears together with its content, so no crash leaves a lock that is not recognisably ours."""
    with suppress(FileExistsError):
        try:
            os.link(token, lock)
        except OSError:
            with open(lock, "xb") as file:
                file.write(_TOKEN)
        return True
    return False


def _content(file: Path) -> bytes:
    try:
        with open(file, "rb") as stream:
            return stream.read(len(_TOKEN) + 1)
    except FileNotFoundError:
        return b""


def _locked(lock: Path) -> WriteError:
    hint = f"Finish any Git command that is running in the vault. If there is none, delete {lock}."
    return WriteError("locked", f"Git's lock {lock.name} is held in the vault.", hint)
