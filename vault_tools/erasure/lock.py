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
def exclusively(vault: Vault, writer: Writer) -> Iterator[None]:
    """A mark that outlives its process shows that Git's locks may have outlived it too."""
    vault.prepare_work_folder()
    mark = vault.work_folder / "busy"
    try:
        with FileLock(vault.work_folder / "history.lock", timeout=LOCK_SECONDS), explained(vault.root):
            if mark.exists():
                with writer.locked():
                    locks.clear_stale(vault.git_folder)
            mark.touch()
            try:
                yield
            finally:
                mark.unlink()
    except Timeout:
        message = "Another sync or erasure is running."
        raise VaultError("locked", message, "Let it finish, then try again.") from None
    except WriteError as error:
        # As a WriteError, it would have the request's text saved as a draft.
        raise VaultError(error.code, error.message, error.hint) from error
