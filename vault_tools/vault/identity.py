"""Decides which of this machine's private folders belong to a vault, wherever the vault is now.

A vault keeps the name of its folders, its key, inside `.git`, where a move takes it along and a clone does
not. This machine lists where it last saw each key, which tells a vault that has moved from a copy.
"""

import itertools
import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from vault_tools.vault import app_dirs, private_files
from vault_tools.vault.folders import git_folder_of, is_same_folder, work_folder_of

# How a vault stands to this machine's list:
#   listed    it is where the list says
#   unlisted  it is new, or was last used by the first release or on another machine
#   moved     the list has it at a place where it no longer is
#   recloned  it is a fresh clone in the place of a listed vault, whose folders it takes over
#   copy      it has the key of a vault that is still in its place, and gets folders of its own
Standing = Literal["listed", "unlisted", "moved", "recloned", "copy"]

_KEY = re.compile(rb"[0-9a-f]{16}")


class Identity(NamedTuple):
    """A vault's key. `origin` is the place that it was moved or copied from."""

    key: str
    standing: Standing
    origin: Path | None = None

    @property
    def notice(self) -> str | None:
        """The warning that says whose key, bindings and notes the vault has, where that is not obvious."""
        stores = "this machine's sealing key, bindings and notes"
        match self.standing:
            case "moved":
                return f"This vault has moved from {self.origin}, and {stores} have followed it."
            case "recloned":
                return f"This clone has taken over {stores} of the vault that was in its place."
            case "copy":
                return f"This vault is a copy of {self.origin}, which keeps {stores}."
        return None


def places_file() -> Path:
    """Return the file that lists where this machine last saw each vault."""
    return app_dirs.config_home() / "vaults.json"


def places() -> dict[str, str]:
    """Return, by key, where this machine last saw each vault."""
    home = app_dirs.real_home()
    listed = private_files.read_json(places_file())
    return {key: app_dirs.expand_home(str(place), home) for key, place in listed.items()}


def identify(root: Path) -> Identity:
    """Return the identity of the vault at `root`. It writes nothing."""
    # The list is read first and written last, so a key that is being recorded is never taken for another's.
    known = places()
    key = _stored_key(root)
    if key is None:
        return _identify_without_key(root, known)
    if key not in known:
        return Identity(key, "unlisted")
    place = Path(known[key])
    if place == root:
        return Identity(key, "listed")
    if _stored_key(place) == key and not is_same_folder(place, root):
        return Identity(_free_key(root, known), "copy", place)
    return Identity(key, "moved", place)


def record(root: Path) -> Identity:
    """Store the vault's key in it, list it at `root`, and return its identity from now on."""
    with private_files.editing_json(places_file()) as listed:
        key = identify(root).key
        if _stored_key(root) != key:
            private_files.write_private(_key_file(root), f"{key}\n".encode())
        listed[key] = app_dirs.from_home(Path(os.path.realpath(root)))
    return Identity(key, "listed")


def predecessors(root: Path, own_key: str) -> list[str]:
    """Return the keys of the other vaults that were last seen at `root`: deleted, or moved and not used."""
    return [key for key in _keys_at(root, places()) if key != own_key]


def _keys_at(root: Path, known: dict[str, str]) -> list[str]:
    return [key for key, place in known.items() if is_same_folder(Path(place), root)]


def _identify_without_key(root: Path, known: dict[str, str]) -> Identity:
    earlier = _keys_at(root, known)
    if earlier and (git_folder_of(root) / "HEAD").exists():
        return Identity(earlier[-1], "recloned")
    return Identity(_free_key(root, known), "unlisted")


def _free_key(root: Path, known: dict[str, str]) -> str:
    """Return the key that the first release gave this place, or another if a listed vault has that one."""
    real = os.path.realpath(root)
    names = itertools.chain([real], (f"{real}\0{number}" for number in itertools.count()))
    return next(key for key in map(app_dirs.key_of_path, names) if key not in known)


def _stored_key(root: Path) -> str | None:
    try:
        found = _KEY.match(_key_file(root).read_bytes())
    except OSError:
        return None
    return found[0].decode() if found else None


def _key_file(root: Path) -> Path:
    return work_folder_of(root) / "identity"
