"""Keeps the team's lessons that are in force as plain files in our cache folder.

A read takes them from there as it takes the vault's own, with no Git library. The copy lists every path
that it was made from, with a stamp, and is made anew when one has changed.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import hook_files, stores
from vault_tools.local.bindings import Checkout
from vault_tools.team import choices
from vault_tools.text.checksums import checksum
from vault_tools.triggers import cache
from vault_tools.vault import layout, private_files, raw_files, scan
from vault_tools.vault.folders import common_git_folder_of
from vault_tools.vault.vault import Vault

_STAMPS = "stamps.json"
_LOCK = "lock"
# A folder that is never made, and so holds no lessons.
_EMPTY = "empty"


class TeamCopy(NamedTuple):
    """A folder that holds `.agents/lessons/`, and the stamps of what it was made from."""

    root: Path
    stamps: dict[str, int]


def current(
    vault: Vault, checkout: Checkout, slug: str | None, warn: Callable[[str], None]
) -> TeamCopy | None:
    """Return the copy for a checkout, brought up to date. None if the person has allowed nothing there.

    A failure leaves the team's lessons out of this call, and never stops the person's own memory.
    """
    root = stores.TEAM_COPIES.path(vault) / checksum(str(checkout.root), slug)
    try:
        if not choices.load(vault, checkout).allows_any:
            return None
        stamps = _load_stamps(root)
        if not stamps or any(cache.stamp_of(path) != stamp for path, stamp in stamps.items()):
            with private_files.locked(root / _LOCK):
                stamps = _refresh(root, vault, checkout, slug)
    except (OSError, VaultError) as error:
        warn(f"The team's lessons are left out. {error}")
        return TeamCopy(root / _EMPTY, {str(root): cache.UNSETTLED})
    return TeamCopy(root, stamps)


def _load_stamps(root: Path) -> dict[str, int]:
    try:
        return dict(json.loads((root / _STAMPS).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _refresh(root: Path, vault: Vault, checkout: Checkout, slug: str | None) -> dict[str, int]:
    """Make the copy anew, and return its stamps."""
    from vault_tools.team.lessons import TeamLessons

    (root / _STAMPS).unlink(missing_ok=True)
    git = common_git_folder_of(checkout.root)
    stamps = _stamp([Path(__file__), stores.TEAM_CHOICES.path(vault), git / "config", git / "packed-refs"])
    # Git replaces a ref by a rename, which changes the stamp of its folder.
    stamps |= _stamp([git / "refs" / "remotes", *git.glob("refs/remotes/*")])
    local_branches = _stamp([git / "refs" / "heads"])
    lessons = TeamLessons(vault, checkout, slug)
    if lessons.branch:
        stamps |= _stamp([git / lessons.branch.reference])
    if not lessons.branch or not lessons.branch.is_remote:
        stamps |= local_branches
    stamps |= _stamp([checkout.root / path for path in lessons.choices.accepted])
    team_paths = {*lessons.reviewed, *lessons.choices.accepted}
    own_files = [vault.root / own for path in team_paths for own in lessons.own_paths(path)]
    # A file that is not there yet changes its folder's stamp when it arrives.
    stamps |= _stamp([file if file.exists() else file.parent for file in own_files])

    in_force = {
        standing.version.path: standing.version.data or b""
        for standing in lessons.standings()
        if standing.state == "in force"
    }
    _write_files(root, in_force)
    stamps[str(root / layout.TEAM)] = cache.stamp_of(str(root / layout.TEAM))
    hook_files.replace(str(root / _STAMPS), json.dumps(stamps).encode())
    return stamps


def _stamp(files: list[Path]) -> dict[str, int]:
    return {str(file): cache.settled_stamp(str(file)) for file in set(files)}


def _write_files(root: Path, files: dict[str, bytes]) -> None:
    """Make the folder hold just these files. One that is unchanged is left alone, and so stays indexed."""
    for path, entry in scan.markdown(root, layout.TEAM):
        if path not in files:
            os.unlink(entry.path)
    for folder, _, _ in os.walk(root / layout.TEAM, topdown=False):
        # A file may take the name of a folder that is now empty.
        if not os.listdir(folder):
            os.rmdir(folder)
    for path, data in files.items():
        if raw_files.read_file(root / path) != data:
            hook_files.replace(str(root / path), data)
