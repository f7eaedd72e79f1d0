"""Chooses the vault that a request belongs to."""

import os
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import NotFoundError, VaultError
from vault_tools.local import machine_settings
from vault_tools.local.bindings import Checkout
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import Vault

PERSONAL = "personal"


class Workspace(NamedTuple):
    name: str
    root: Path
    under: list[Path]

    @property
    def vault(self) -> Vault:
        return Vault(self.root, self.name, self.name == PERSONAL)


def known() -> dict[str, Workspace]:
    stored = machine_settings.load()
    try:
        found = [Workspace(PERSONAL, absolute(stored.get("vault") or app_dirs.agents_home() / "memory"), [])]
        for name, row in stored.get("workspaces", {}).items():
            if not isinstance(row["under"], list):
                raise TypeError(name)
            found.append(Workspace(name, absolute(row["vault"]), [absolute(top) for top in row["under"]]))
    except (AttributeError, KeyError, TypeError):
        hint = 'Each workspace needs "vault", a folder, and "under", a list of folders.'
        raise VaultError(
            "bad_settings", f"{machine_settings.settings_file()} has a malformed workspace.", hint
        ) from None
    return {workspace.name: workspace for workspace in found}


def choose(vault: str | None, checkout: Checkout | None, name: str | None) -> Vault:
    """An explicit vault, else the environment's, else the folder's, else the named one, else personal."""
    spaces = known()
    if explicit := vault or os.environ.get("AGENT_MEMORY_VAULT"):
        root = absolute(explicit)
        same = (space.vault for space in spaces.values() if space.root == root)
        return next(same, Vault(root, PERSONAL))
    if name and name not in spaces:
        hint = f"Use one of {', '.join(spaces)}, or run `memory workspace add {name} --under FOLDER`."
        raise NotFoundError(f"There is no workspace named {name}.", hint)
    bound = checkout and bound_to(checkout, spaces)
    if checkout and bound and name not in (None, bound.name):
        message = f"{checkout.root} belongs to the workspace {bound.name}, not {name}."
        raise VaultError("wrong_scope", message, "Leave out --workspace, or use a folder of that workspace.")
    return (bound or spaces[name or PERSONAL]).vault


def bound_to(checkout: Checkout, spaces: dict[str, Workspace]) -> Workspace | None:
    """The repository's place decides before its worktree's does, and the nearest folder wins."""
    for place in (checkout.home, checkout.root):
        for folder in (place, *place.parents):
            for space in spaces.values():
                if any(_same(folder, top) for top in space.under):
                    return space
    return None


def absolute(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _same(one: Path, other: Path) -> bool:
    """By identity too, since some file systems ignore case."""
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False
