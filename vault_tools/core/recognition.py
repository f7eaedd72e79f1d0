"""Finds the project of a folder that has no binding: by its remote, or as a submodule of another."""

import re
from typing import NamedTuple

from vault_tools.local import bindings
from vault_tools.local.bindings import Checkout
from vault_tools.vault import raw_files, remote_records
from vault_tools.vault.vault import Vault

_SUBMODULE_PATH = r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$'


class Recognised(NamedTuple):
    """The one project that has a repository's remote, or else those that only a person can choose from."""

    slug: str | None = None
    candidates: tuple[str, ...] = ()

    @property
    def question(self) -> str:
        """The sentence that names the candidates. Empty if there are none."""
        if not self.candidates:
            return ""
        return (
            f"By its remotes, this repository may be the project {' or '.join(self.candidates)}. "
            "Ask the person; `memory project bind --here --slug NAME` records their answer."
        )


def by_remote(vault: Vault, checkout: Checkout) -> Recognised:
    """Return what a repository's remotes say of its project. A fork's upstream only makes a candidate."""
    if not (vault.root / remote_records.FOLDER).is_dir():
        return Recognised()

    from vault_tools.vault.git import project_repository

    remotes = project_repository.remotes(checkout.root)
    slugs = remote_records.projects_with(vault.root, remotes.own) if remotes.own else []
    if len(slugs) == 1:
        return Recognised(slug=slugs[0])
    for remote in remotes.others:
        slugs += remote_records.projects_with(vault.root, remote)
    return Recognised(candidates=tuple(sorted(set(slugs))))


def project_of(vault: Vault, checkout: Checkout) -> str | None:
    """Return the project that a checkout is bound to, or else the one that has its remote."""
    return bindings.bound_slug(vault, checkout) or by_remote(vault, checkout).slug


def owning_checkout(vault: Vault, checkout: Checkout, slug: str | None) -> Checkout:
    """Return the checkout itself, or for a submodule with no project of its own, its parent.

    A call that names another project than the parent's starts one for the submodule.
    """
    parent = _superproject(checkout)
    if parent is None or project_of(vault, checkout):
        return checkout
    owner = owning_checkout(vault, parent, slug)
    if slug is None or slug == project_of(vault, owner):
        return owner
    return checkout


def _superproject(checkout: Checkout) -> Checkout | None:
    """Return the checkout that lists this one as a submodule."""
    above = bindings.checkout_of(checkout.root.parent)
    try:
        listed = raw_files.read_file(above.root / ".gitmodules") or b""
    except OSError:
        return None
    submodules = re.findall(_SUBMODULE_PATH, listed.decode(errors="replace"))
    is_listed = above != checkout and checkout.root.relative_to(above.root).as_posix() in submodules
    return above if is_listed else None
