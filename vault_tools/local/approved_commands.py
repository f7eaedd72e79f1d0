"""The `cmd:` checks that the person lets run on this machine."""

from contextlib import AbstractContextManager

from vault_tools.local import stores
from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault


def editing_approvals(vault: Vault) -> AbstractContextManager[dict[str, list[str]]]:
    """Yield the approved commands by project, and save any change to them."""
    return private_files.editing_json(stores.APPROVED_COMMANDS.path(vault))
