"""Knows the places that a command which runs without a person's yes may not read from."""

import os
import re
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import app_dirs, layout
from vault_tools.vault.folders import git_folder_of, is_same_folder, work_folder_of

# The caller's shell has opened these, and in the resident process they would name its own files.
_OPEN_STREAM = r"-|/dev/stdin|(?:/dev|/proc/self)/fd/\d+"


def is_private(real: Path) -> bool:
    """Return whether a real path is in our config, cache or state folder."""
    homes = (app_dirs.config_home(), app_dirs.cache_home(), app_dirs.state_home())
    return any(_is_below(real, home) for home in homes)


def vault_holding(real: Path) -> Path | None:
    """Return the vault that a real path is in, whether or not this machine lists it as a workspace."""
    for folder in real.parents:
        if os.path.exists(folder / layout.SETTINGS) and os.path.exists(work_folder_of(folder)):
            return folder
    return None


def require_readable(name: str, own_vault: Path, all_vaults: list[Path], allowed: Path) -> None:
    """Refuse a file of our private folders but for `allowed`, of another vault, or of this one's .git."""
    if re.fullmatch(_OPEN_STREAM, name):
        return
    real = Path(os.path.realpath(name))
    vault = vault_holding(real) or next((root for root in all_vaults if _is_below(real, root)), None)
    if vault and not is_same_folder(vault, own_vault):
        message = f"{name} is in another vault, {vault}, and nothing passes from one vault to another."
        raise VaultError("bad_path", message, "Write the text anew, or use a folder of that workspace.")
    is_own_entry = vault is not None and not _is_below(real, git_folder_of(own_vault))
    if not is_own_entry and (vault or is_private(real)) and not _is_below(real, allowed):
        message = f"{name} is one of Agent Memory's private files, which are never copied into a vault."
        raise VaultError("bad_path", message, "Name a file of your own.")


def _is_below(real: Path, top: Path) -> bool:
    return any(is_same_folder(folder, top) for folder in real.parents)
