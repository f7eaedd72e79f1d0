"""This machine's settings.json."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vault_tools.local import moved_home
from vault_tools.vault import app_dirs, private_files

# Where HOME was when the first release stored its absolute paths, once that has been found out.
FORMER_HOME = "former_home"


def settings_file() -> Path:
    """Return where the settings are kept."""
    return app_dirs.config_home() / "settings.json"


def load() -> dict[str, Any]:
    """Return all the settings."""
    return private_files.read_json(settings_file())


def put(key: str, value: str | None) -> None:
    """Save one setting."""
    with editing() as settings:
        settings[key] = value


@contextmanager
def editing() -> Iterator[dict[str, Any]]:
    """Yield the settings to be changed in place, and save them, with paths below HOME stored from `~`."""
    with private_files.editing_json(settings_file()) as settings:
        if old_home := former_home(settings):
            settings[FORMER_HOME] = str(old_home)
        yield settings
        _map_paths(settings, lambda stored: _from_home(stored, former_home(settings)))


def former_home(settings: dict[str, Any]) -> Path | None:
    """Return where HOME was when the settings' absolute paths were stored, if that was elsewhere."""
    if noted := settings.get(FORMER_HOME):
        return Path(noted)
    return moved_home.former_home(stored_paths(settings))


def stored_paths(settings: dict[str, Any]) -> list[str]:
    """Return the vaults and folders that the settings name, as they are stored."""
    found = []

    def collect(stored: str) -> str:
        found.append(stored)
        return stored

    _map_paths(settings, collect)
    return found


def _from_home(stored: str, old_home: Path | None) -> str:
    """Return a path as it is to be stored. One that needs no `~` stays as it is, with any link in it."""
    if stored.startswith("~"):
        return stored
    portable = app_dirs.from_home(moved_home.follow(stored, old_home))
    return portable if portable.startswith("~") else stored


def _map_paths(settings: dict[str, Any], change: Callable[[str], str]) -> None:
    if settings.get("vault"):
        settings["vault"] = change(settings["vault"])
    for row in settings.get("workspaces", {}).values():
        row["vault"] = change(row["vault"])
        if isinstance(row["under"], list):
            row["under"] = [change(folder) for folder in row["under"]]
