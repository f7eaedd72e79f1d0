"""What a new vault starts with: a Git repository and a few files."""

from vault_tools.vault import bundled_files, layout
from vault_tools.vault.git import initializing, locks
from vault_tools.vault.git.repository import Repository, explained
from vault_tools.vault.vault import Vault

# Each file's path in the vault, and the name of its template.
INITIAL_FILES = {
    layout.README: "README.md",
    layout.SETTINGS: "vault.yaml",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
}


def open_or_create_repository(vault: Vault) -> Repository:
    """Return the vault's repository, and create it if there is none. The caller holds the write lock."""
    if not vault.has_history:
        # A command that was killed while it created the repository may have left Git's lock files behind.
        locks.clear_stale(vault.git_folder)
        with explained(vault.root):
            initializing.create_repository(vault.git_folder, vault.work_folder)
    return Repository(vault.root)


def initial_content(path: str) -> bytes:
    """Return what one of the initial files holds in a new vault."""
    return bundled_files.template(f"vault/{INITIAL_FILES[path]}").encode()
