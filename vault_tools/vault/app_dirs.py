"""Our config, cache and state folders outside the vault."""

import hashlib
import os
from pathlib import Path

import platformdirs

_APP = "agent-memory"


def config_home() -> Path:
    return Path(platformdirs.user_config_dir(_APP, appauthor=False))


def cache_home() -> Path:
    return Path(platformdirs.user_cache_dir(_APP, appauthor=False))


def state_home() -> Path:
    return Path(platformdirs.user_state_dir(_APP, appauthor=False))


def agents_home() -> Path:
    return Path.home() / ".agents"


def models_folder() -> Path:
    return cache_home() / "models"


def for_vault(home: Path, root: Path) -> Path:
    """The folder below `home` that belongs to the vault at `root`."""
    return home / "vaults" / hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:16]
