"""Which repository a folder belongs to, and which slug it is bound to on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vault_tools.vault import layout, private_files
from vault_tools.vault.vault import Vault, git_folder_of


class Checkout(NamedTuple):
    """`root` is the top of the work tree. `home` is the same for all worktrees of one repository."""

    root: Path
    home: Path


class Bindings(NamedTuple):
    folders: dict[str, str]
    paused: list[str]


def checkout_of(pwd: Path) -> Checkout:
    """A folder outside Git stands for itself. So does one whose only repository is the dotfiles in HOME."""
    real = Path(os.path.realpath(pwd))
    user_home = Path(os.path.realpath(Path.home()))
    for folder in (real, *real.parents):
        if folder != user_home and os.path.exists(folder / ".git"):
            git = git_folder_of(folder)
            if not (git / "commondir").is_file():
                return Checkout(folder, folder)
            common = Path(os.path.realpath(git / os.fsdecode((git / "commondir").read_bytes()).strip()))
            return Checkout(folder, common.parent if common.name == ".git" else common)
    return Checkout(real, real)


def bindings(vault: Vault) -> Bindings:
    stored = private_files.read_json(vault.state / "projects.json")
    return Bindings(stored.get("folders", {}), stored.get("paused", []))


@contextmanager
def editing_bindings(vault: Vault) -> Iterator[Bindings]:
    with private_files.editing_json(vault.state / "projects.json") as stored:
        yield Bindings(stored.setdefault("folders", {}), stored.setdefault("paused", []))


def bound_slug(vault: Vault, checkout: Checkout) -> str | None:
    return bindings(vault).folders.get(str(checkout.home))


def slugs(vault: Vault) -> list[str]:
    """The projects that have files in the vault or a folder bound to it."""
    found = set(bindings(vault).folders.values())
    for area in layout.PROJECT_AREAS:
        found |= {
            top.name.lower()
            for top in (vault.root / area).glob("[!.]*")
            if top.is_dir() and any(top.iterdir())
        }
    return sorted(found)
