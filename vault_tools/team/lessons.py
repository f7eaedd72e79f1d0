"""Decides which version of each of a team's lessons is in force for this person."""

from functools import cached_property
from typing import Literal, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local.bindings import Checkout
from vault_tools.team import choices, versions
from vault_tools.team.versions import Version
from vault_tools.vault import layout
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import project_repository
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import Access

State = Literal["in force", "muted", "overridden", "unusable", "waiting"]

_WAITING_NOTE = "Your working tree's version: see `memory review`."


class Standing(NamedTuple):
    """How one file stands. `note` says why it is not in force, or where its version comes from."""

    version: Version
    state: State
    note: str = ""


class TeamLessons:
    """The team's lessons in one checkout, for the project `slug` if it has one."""

    def __init__(self, vault: Vault, checkout: Checkout, slug: str | None) -> None:
        self._vault = vault
        self._root = checkout.root
        self._slug = slug
        self.choices = choices.load(vault, checkout)
        self.branch = project_repository.reviewed_branch(checkout.root)

    @cached_property
    def is_trusted(self) -> bool:
        """Whether the person trusts the repository that is in the folder now."""
        if not self.choices.trusted:
            return False
        return self.choices.remote in (None, project_repository.remotes(self._root).own)

    @cached_property
    def reviewed(self) -> dict[str, Version]:
        """The files on the default branch, trusted or not."""
        return versions.on_branch(self.branch)

    @cached_property
    def in_working_tree(self) -> dict[str, Version]:
        """The files on disk, trusted or not."""
        return versions.in_working_tree(self._root)

    def standings(self) -> list[Standing]:
        """Return how each file stands that is trusted, or that this person shared or accepted."""
        found = dict(self.reviewed) if self.is_trusted else {}
        accepted = self._accepted()
        found.update(accepted)
        return [self._judge(found[path], path in accepted) for path in sorted(found)]

    def waiting(self) -> list[Version]:
        """Return the working-tree versions that are neither on the default branch nor accepted."""
        accepted = self._accepted()
        return [
            version
            for path, version in self.in_working_tree.items()
            if path not in self.choices.muted and version not in (self.reviewed.get(path), accepted.get(path))
        ]

    def waiting_standings(self) -> list[Standing]:
        """Return how each of those working-tree versions stands."""
        standings = []
        for version in self.waiting():
            if problem := version.find_problem():
                standings.append(Standing(version, "unusable", problem))
            else:
                standings.append(Standing(version, "waiting", _WAITING_NOTE))
        return standings

    def own_paths(self, path: str) -> list[str]:
        """Return the paths at which an entry of the person's own could take the place of this lesson."""
        folders = dict.fromkeys([layout.guidance_folder(self._slug), layout.guidance_folder(None)])
        return [f"{folder}/{layout.below_folder(path)}" for folder in folders]

    def _accepted(self) -> dict[str, Version]:
        """Return the accepted versions that are still on disk, unless the team has changed the file since."""
        found = {}
        for path, revision in self.choices.accepted.items():
            is_outdated = self.choices.accepted_over.get(path) != versions.revision_in(self.reviewed, path)
            version = versions.read_working_file(self._root, path)
            if version.revision == revision and not (self.is_trusted and is_outdated):
                found[path] = version
        return found

    def _judge(self, version: Version, is_accepted: bool) -> Standing:
        if version.path in self.choices.muted:
            return Standing(version, "muted")
        try:
            entry = version.parse()
        except VaultError as error:
            return Standing(version, "unusable", error.message)
        for path in self.own_paths(entry.path):
            if self._overrides(path, entry):
                return Standing(version, "overridden", f"Your {path} takes its place.")
        return Standing(version, "in force", "As it is in your working tree." if is_accepted else "")

    def _overrides(self, own_path: str, entry: Document) -> bool:
        """Return whether the person has their own copy of a lesson, or their own value of a preference."""
        try:
            own = documents.load(self._vault.root, own_path)
        except VaultError:
            return False
        # One that is hidden, now or at some time, would leave the person with neither.
        if own.restricted or own.access != Access(own.access.confidentiality):
            return False
        return own.kind == "preference" or (own.id is not None and own.id == entry.id)
