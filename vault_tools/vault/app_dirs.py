"""Our config, cache and state folders outside the vault."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

VAULTS = "vaults"

_APP = "agent-memory"
# Existing folders are named with this many digits of the digest of their vault's path.
_VAULT_KEY_DIGITS = 16


class VaultFolders(NamedTuple):
    """The folders that this machine keeps for one vault."""

    config: Path
    cache: Path
    state: Path


def config_home() -> Path:
    """Return the folder for settings and keys."""
    return Path(platformdirs.user_config_dir(_APP, appauthor=False))


def cache_home() -> Path:
    """Return the folder for what can be built or fetched again: indexes and models."""
    return Path(platformdirs.user_cache_dir(_APP, appauthor=False))


def state_home() -> Path:
    """Return the folder for what this machine has noted, such as observations and bindings."""
    return Path(platformdirs.user_state_dir(_APP, appauthor=False))


def agents_home() -> Path:
    """Return ~/.agents, which holds the personal vault and which other tools share."""
    return Path.home() / ".agents"


def models_folder() -> Path:
    """Return the folder of the downloaded models, which all vaults share."""
    return cache_home() / "models"


def default_vault() -> Path:
    """Return where the personal vault is, unless a setting says otherwise."""
    return agents_home() / "memory"


def vault_folders(key: str) -> VaultFolders:
    """Return the folders of the vault with this key."""
    return VaultFolders(
        config=config_home() / VAULTS / key,
        cache=cache_home() / VAULTS / key,
        state=state_home() / VAULTS / key,
    )


def key_of_path(path: str) -> str:
    """Return the key that is made from a vault's real path."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:_VAULT_KEY_DIGITS]


def real_home() -> Path:
    """Return the home folder, with links resolved."""
    return Path(os.path.realpath(Path.home()))


def from_home(path: Path) -> str:
    """Return a real path as it is stored: from `~` if it is below HOME, so that it follows HOME."""
    home = real_home()
    if path.is_relative_to(home):
        return ("~" / path.relative_to(home)).as_posix()
    return str(path)


def expand_home(stored: str, home: Path | None = None) -> str:
    """Return the path that `from_home` stored. A caller with many of them passes the real `home`."""
    if stored == "~" or stored.startswith("~/"):
        return os.path.normpath(f"{home or real_home()}{stored.removeprefix('~')}")
    return stored
