"""Chooses the vault that a request belongs to."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.errors import NotFoundError, VaultError
from vault_tools.local import machine_settings, moved_home
from vault_tools.local.bindings import Checkout
from vault_tools.text.phrases import phrase
from vault_tools.vault import app_dirs
from vault_tools.vault.folders import is_same_folder
from vault_tools.vault.vault import Vault

PERSONAL = "personal"


class Workspace(NamedTuple):
    """A named vault at `root`, which serves the repositories below the folders `under`."""

    name: str
    root: Path
    under: list[Path]

    @property
    def vault(self) -> Vault:
        """The workspace's vault."""
        return Vault(self.root, self.name, is_personal=self.name == PERSONAL)


def load_all() -> dict[str, Workspace]:
    """Return this machine's workspaces by name, the personal one first."""
    settings = machine_settings.load()
    try:
        old_home = machine_settings.former_home(settings)
        root = moved_home.follow(settings.get("vault") or str(app_dirs.default_vault()), old_home)
        found = {PERSONAL: Workspace(name=PERSONAL, root=root, under=[])}
        for name, row in settings.get("workspaces", {}).items():
            found[name] = _parse_workspace(name, row, old_home)
    except (AttributeError, KeyError, TypeError):
        message = f"{machine_settings.settings_file()} has a malformed workspace."
        hint = 'Each workspace needs "vault", a folder, and "under", a list of folders.'
        raise VaultError("bad_settings", message, hint) from None
    return found


def choose(vault: str | None, checkout: Checkout | None, name: str | None) -> Vault:
    """Return the explicit vault, else the environment's, else the folder's, else the named, else personal."""
    workspaces = load_all()
    explicit = vault or os.environ.get("AGENT_MEMORY_VAULT")
    if explicit:
        chosen = _vault_at(absolute(explicit), workspaces)
        if name and name != chosen.workspace:
            raise _mismatch_error(chosen, name, "`vault`" if vault else "AGENT_MEMORY_VAULT")
        return chosen
    if name and name not in workspaces:
        hint = f"Use one of {', '.join(workspaces)}, or run `memory workspace add {name} --under FOLDER`."
        raise NotFoundError(f"There is no workspace named {name}.", hint)
    if checkout and (bound := _bound_workspace(checkout, workspaces)):
        if name not in (None, bound.name):
            message = f"{checkout.root} belongs to the workspace {bound.name}, not {name}."
            hint = phrase("Leave out {--workspace}, or use a folder of that workspace.")
            raise VaultError("wrong_scope", message, hint)
        return bound.vault
    return workspaces[name or PERSONAL].vault


def absolute(path: str | Path) -> Path:
    """Return a path as a person typed it, with `~` and links resolved."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def _parse_workspace(name: str, row: Any, old_home: Path | None) -> Workspace:
    if not isinstance(row["under"], list):
        raise TypeError(name)
    under = [moved_home.follow(top, old_home) for top in row["under"]]
    return Workspace(name=name, root=moved_home.follow(row["vault"], old_home), under=under)


def _vault_at(root: Path, workspaces: dict[str, Workspace]) -> Vault:
    for workspace in workspaces.values():
        if workspace.root == root:
            return workspace.vault
    return Vault(root, PERSONAL)


def _mismatch_error(chosen: Vault, name: str, setting: str) -> VaultError:
    message = (
        f"The call names the workspace {name}, but {setting} chooses {chosen.root} ({chosen.workspace})."
    )
    hint = phrase("Leave out {--workspace}, or do not set {setting}.", setting=setting)
    return VaultError("wrong_scope", message, hint)


def _bound_workspace(checkout: Checkout, workspaces: dict[str, Workspace]) -> Workspace | None:
    """Return the workspace of the nearest folder above the repository, or else above its worktree."""
    for place in (checkout.home, checkout.root):
        for folder in (place, *place.parents):
            for workspace in workspaces.values():
                if any(is_same_folder(folder, top) for top in workspace.under):
                    return workspace
    return None
