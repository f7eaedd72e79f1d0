"""How far a vault is from its remote, as known on this machine. Nothing here uses the network."""

import time
from dataclasses import dataclass

from vault_tools.text import dates
from vault_tools.text.display import counted
from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault


@dataclass(frozen=True)
class SyncStatus:
    """When the vault was last `synced`, how many commits are `unsynced`, and whether an erasure waits."""

    synced: str | None
    unsynced: int
    must_rewrite: bool

    def __str__(self) -> str:
        age = "never synced"
        if self.synced:
            age = f"last synced {dates.age(time.time() - dates.parse(self.synced))}"
        if self.must_rewrite:
            return f"{age}; the remote still holds erased text: `memory sync --rewrite-remote`"
        if self.unsynced:
            return f"{age}; {counted(self.unsynced, 'unsynced commit')}: `memory sync`"
        return age


def read(vault: Vault) -> SyncStatus | None:
    """Return a vault's status, or None if it has no remote, which is found out without loading libgit2."""
    settings = vault.git_folder / "config"
    if not settings.is_file() or b'[remote "origin"]' not in settings.read_bytes():
        return None

    from vault_tools.vault.git.remote import Remote
    from vault_tools.vault.git.repository import Repository

    remote = Remote(Repository(vault.root))
    synced = private_files.read_json(remote.record).get("time")
    return SyncStatus(
        synced=dates.iso(synced) if synced else None,
        unsynced=remote.unsynced(),
        must_rewrite=remote.must_be_rewritten,
    )
