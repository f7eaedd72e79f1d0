"""Checks, for `doctor`, that the folders which this machine has noted are where it thinks."""

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.local import adoption, bindings, workspaces
from vault_tools.vault import app_dirs, identity
from vault_tools.vault.git import nested
from vault_tools.vault.vault import SHORTCUTS, Vault


class Misplaced(NamedTuple):
    """Something that is not where it should be. Unless it `is_problem`, it may well be meant."""

    message: str
    hint: str
    is_problem: bool = False


def check(vault: Vault) -> Iterator[Misplaced]:
    """Yield what points nowhere, and what `forget` could not reach."""
    yield from _check_workspaces()
    for folder, slug in bindings.load(vault).folders.items():
        if not os.path.isdir(folder):
            hint = f"If it has moved, run `memory project bind --here --slug {slug}` there."
            unbind = f"`memory project unbind --pwd {shlex.quote(folder)}` drops the binding."
            yield Misplaced(f"The project {slug} is bound to {folder}, which is missing.", f"{hint} {unbind}")
    for repository in nested.find(vault.root):
        message = f"{repository.path} is another Git repository, whose history `forget` cannot erase."
        yield Misplaced(message, "Keep it outside the vault if it holds anything private.")
    yield from _check_shortcuts()
    yield from _check_leftovers(vault)


def _check_workspaces() -> Iterator[Misplaced]:
    for name, workspace in workspaces.load_all().items():
        if name == workspaces.PERSONAL:
            continue
        hint = f"Run `memory workspace remove {name}`, and add it again with the folders as they are now."
        if not workspace.root.is_dir():
            message = f"The vault of the workspace {name} is missing from {workspace.root}."
            yield Misplaced(message, hint, is_problem=True)
        for folder in workspace.under:
            if not folder.is_dir():
                message = (
                    f"The workspace {name} is for {folder}, which is missing. "
                    "If it has moved, its repositories now use the personal vault."
                )
                yield Misplaced(message, hint, is_problem=True)


def _check_shortcuts() -> Iterator[Misplaced]:
    """Yield the links into a vault that has moved away."""
    for name in SHORTCUTS:
        link = app_dirs.agents_home() / name
        if link.is_symlink() and not link.exists():
            message = f"{link} is a link to {link.readlink()}, which is missing."
            yield Misplaced(message, "Delete the link. `memory install` then makes one into the vault.")


def _check_leftovers(vault: Vault) -> Iterator[Misplaced]:
    """Yield the notes and keys that belong to no vault which this machine can find."""
    in_use = {vault.identity.key}
    in_use.update(workspace.vault.identity.key for workspace in workspaces.load_all().values())
    lost = [key for key, place in identity.places().items() if not os.path.isdir(place)]
    replaced = identity.predecessors(vault.root, vault.identity.key)
    for key in sorted({*adoption.unlisted_keys(), *lost, *replaced} - in_use):
        folders = app_dirs.vault_folders(key)
        existing = [str(folder) for folder in dict.fromkeys(folders) if folder.is_dir()]
        if existing:
            message = f"The key, notes or index of a vault that was not found are in {', '.join(existing)}."
            hint = "If that vault still exists, run any command on it. If not, delete these folders."
            yield Misplaced(message, hint)
