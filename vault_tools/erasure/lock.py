"""Lets one sync or erasure run at a time: a fetch could bring back objects while they are being dropped."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from vault_tools.errors import VaultError, WriteError
from vault_tools.vault.git import locks
from vault_tools.vault.git.repository import explained
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import LOCK_SECONDS, Writer


@contextmanager
def history_locked(vault: Vault, writer: Writer) -> Iterator[None]:
    """Keep other syncs and erasures out. Ordinary writes go on."""
    vault.prepare_work_folder()
    lock = FileLock(vault.work_folder / "history.lock", timeout=LOCK_SECONDS)
    try:
        with lock, explained(vault.root), _marked_busy(vault, writer):
            yield
    except Timeout:
        message = "Another sync or erasure is running."
        raise VaultError("locked", message, "Let it finish, then try again.") from None
    except WriteError as error:
        # As a WriteError, it would have the request's text kept as unsaved text.
        raise VaultError(error.code, error.message, error.hint) from error


@contextmanager
def _marked_busy(vault: Vault, writer: Writer) -> Iterator[None]:
    """Keep a mark on disk. One that has outlived its process shows that Git's locks may have done so too."""
    mark = vault.work_folder / "busy"
    if mark.exists():
        with writer.locked():
            locks.clear_stale(vault.git_folder)
    mark.touch()
    try:
        yield
    finally:
        mark.unlink()
