"""Our config, cache and state folders outside the vault."""

import hashlib
import os
from pathlib import Path

import platformdirs

_APP = "agent-memory"
# Existing folders are named with this many digits of the digest of their vault's path.
_VAULT_KEY_DIGITS = 16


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


def for_vault(home: Path, root: Path) -> Path:
    """Return the folder below `home` that belongs to the vault at `root`."""
    digest = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()
    return home / "vaults" / digest[:_VAULT_KEY_DIGITS]
