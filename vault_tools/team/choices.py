"""What this person has decided about the lessons of each repository, on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.local import stores
from vault_tools.local.bindings import Checkout
from vault_tools.vault import app_dirs, private_files
from vault_tools.vault.vault import Vault


@dataclass
class Choices:
    """The decisions about one repository. The names of the fields are stored."""

    trusted: bool = False
    # The remote when it was trusted. Another repository in the same folder does not inherit the trust.
    remote: str | None = None
    # Whether they ran `team untrust`, and so need not be told that lessons wait.
    declined: bool = False
    muted: list[str] = field(default_factory=list)
    # By path: the working tree's revision that they shared or accepted, and the default branch's at the time.
    accepted: dict[str, str] = field(default_factory=dict)
    accepted_over: dict[str, str] = field(default_factory=dict)

    @property
    def allows_any(self) -> bool:
        """Whether any of the repository's lessons can be in force."""
        return self.trusted or bool(self.accepted)

    def accept(self, path: str, revision: str, over: str) -> None:
        """Put a working-tree version in force, in place of the default branch's revision `over`."""
        self.accepted[path] = revision
        self.accepted_over[path] = over


def load(vault: Vault, checkout: Checkout) -> Choices:
    """Return the decisions about a repository, which hold for all of its worktrees."""
    return _parse(vault, private_files.read_json(stores.TEAM_CHOICES.path(vault)).get(_key(checkout), {}))


@contextmanager
def editing(vault: Vault, checkout: Checkout) -> Iterator[Choices]:
    """Yield the decisions about a repository to be changed in place, and save them."""
    with private_files.editing_json(stores.TEAM_CHOICES.path(vault)) as stored:
        edited = _parse(vault, stored.get(_key(checkout), {}))
        yield edited
        stored[_key(checkout)] = asdict(edited)


def repositories(vault: Vault) -> list[Path]:
    """Return the folder of each repository that the person has decided something about."""
    return [
        Path(app_dirs.expand_home(key)) for key in private_files.read_json(stores.TEAM_CHOICES.path(vault))
    ]


def _key(checkout: Checkout) -> str:
    return app_dirs.from_home(checkout.home)


def _parse(vault: Vault, stored: Any) -> Choices:
    try:
        return Choices(**stored)
    except TypeError:
        message = f"{stores.TEAM_CHOICES.path(vault)} is malformed."
        raise VaultError("bad_settings", message, "Delete it, and run `memory team trust` again.") from None
