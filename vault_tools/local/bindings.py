"""Which repository a folder belongs to, and which slug it is bound to on this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.local import stores
from vault_tools.vault import app_dirs, layout, private_files
from vault_tools.vault.folders import common_git_folder_of, git_folder_of
from vault_tools.vault.vault import Vault


class Checkout(NamedTuple):
    """A work tree. `root` is its top folder, and `home` is the same for all worktrees of one repository."""

    root: Path
    home: Path


class Bindings(NamedTuple):
    """The slug of each bound folder, the paused projects, and those that a person has bound or renamed."""

    folders: dict[str, str]
    paused: list[str]
    named: list[str]


def checkout_of(pwd: Path) -> Checkout:
    """Return the work tree that a folder is in.

    A folder outside Git stands for itself. So does one whose only repository is the dotfiles in HOME.
    """
    real = Path(os.path.realpath(pwd))
    user_home = app_dirs.real_home()
    for folder in (real, *real.parents):
        if folder != user_home and os.path.exists(folder / ".git"):
            return Checkout(root=folder, home=_main_work_tree(folder))
    return Checkout(root=real, home=real)


def work_trees(checkout: Checkout) -> tuple[Path, ...]:
    """Return the top folder of this work tree, of the main one, and of the repository's others."""
    roots = [checkout.root, checkout.home]
    for pointer in sorted(checkout.home.glob(".git/worktrees/*/gitdir")):
        with suppress(OSError):
            git_file = pointer.parent / os.fsdecode(pointer.read_bytes().strip())
            roots.append(Path(os.path.realpath(git_file)).parent)
    return tuple(dict.fromkeys(roots))


def load(vault: Vault) -> Bindings:
    """Return this machine's bindings for a vault."""
    return _parse(private_files.read_json(stores.BINDINGS.path(vault)))


@contextmanager
def editing_bindings(vault: Vault) -> Iterator[Bindings]:
    """Yield the bindings to be changed in place, and save them."""
    with private_files.editing_json(stores.BINDINGS.path(vault)) as stored:
        edited = _parse(stored)
        yield edited
        stored["folders"] = {
            app_dirs.from_home(Path(folder)): slug for folder, slug in edited.folders.items()
        }
        stored["paused"] = edited.paused
        stored["named"] = sorted(set(edited.named))


def bound_slug(vault: Vault, checkout: Checkout) -> str | None:
    """Return the slug that a work tree is bound to, if any."""
    return load(vault).folders.get(str(checkout.home))


def slugs(vault: Vault) -> list[str]:
    """Return the projects that have files in the vault or a folder bound to it."""
    found = set(load(vault).folders.values())
    for area in layout.PROJECT_AREAS:
        for folder in (vault.root / area).glob("[!.]*"):
            if folder.is_dir() and any(folder.iterdir()):
                found.add(folder.name.lower())
    return sorted(found)


def approved_slugs(vault: Vault) -> list[str]:
    """Return the projects whose slug a person has seen: those with guidance, and those that they named.

    Any other slug is an agent's own text, which must not reach a later session.
    """
    named = load(vault).named
    return [slug for slug in slugs(vault) if slug in named or _has_guidance(vault, slug)]


def _has_guidance(vault: Vault, slug: str) -> bool:
    return any((vault.root / layout.guidance_folder(slug)).glob("[!.]*"))


def _parse(stored: dict[str, Any]) -> Bindings:
    home = app_dirs.real_home()
    folders = {app_dirs.expand_home(folder, home): slug for folder, slug in stored.get("folders", {}).items()}
    return Bindings(folders=folders, paused=stored.get("paused", []), named=stored.get("named", []))


def _main_work_tree(root: Path) -> Path:
    """Return the work tree that `root` was added to, or the repository if that is bare, or else `root`."""
    common = common_git_folder_of(root)
    if common == git_folder_of(root):
        return root
    if common.name == ".git":
        return common.parent
    return common
