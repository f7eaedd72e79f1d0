"""The `cmd:` checks that the person lets run on this machine."""

from contextlib import AbstractContextManager

from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault


def editing_approvals(vault: Vault) -> AbstractContextManager[dict[str, list[str]]]:
    """The commands that may run on this machine, by project."""
    return private_files.editing_json(vault.state / "approved-commands.json")
