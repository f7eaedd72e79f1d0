"""Remembers, on this machine, the commit up to which the person has seen the direct changes."""

from vault_tools.local import stores
from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault


def last_seen(vault: Vault) -> str | None:
    """Return the last commit that was marked as seen, if any was."""
    commit: str | None = private_files.read_json(stores.REVIEW_MARKER.path(vault)).get("commit")
    return commit


def mark_seen(vault: Vault, commit: str) -> None:
    """Mark a commit, and all that it includes, as seen."""
    with private_files.editing_json(stores.REVIEW_MARKER.path(vault)) as marker:
        marker["commit"] = commit
