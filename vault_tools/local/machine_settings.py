"""This machine's settings.json."""

from pathlib import Path
from typing import Any

from vault_tools.vault import app_dirs, private_files


def settings_file() -> Path:
    """Return where the settings are kept."""
    return app_dirs.config_home() / "settings.json"


def load() -> dict[str, Any]:
    """Return all the settings."""
    return private_files.read_json(settings_file())


def put(key: str, value: str | None) -> None:
    """Save one setting."""
    with private_files.editing_json(settings_file()) as settings:
        settings[key] = value
