"""Works out the changes that rename a project in the vault, or merge it into another."""

from collections.abc import Iterator
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.vault import layout, naming, paths, remote_records
from vault_tools.vault.change import Change
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.revisions import NEW, revision_of


class ProjectRename:
    """The `changes` that give a project's files and candidates to another slug.

    `moved` has the new path of each file. The caller holds the write lock.
    """

    def __init__(self, session: Session, old: str, new: str) -> None:
        self.changes: list[Change] = []
        self.moved: dict[str, str] = {}
        self._session = session
        self._root = session.vault.root
        self._old = old
        self._new = new
        self._taken: set[str] = set()
        self._move_files()
        self._retarget_candidates()

    def _move_files(self) -> None:
        rejections = candidates.rejections_folder(self._old).removesuffix(f"/{self._old}")
        for area in (*layout.PROJECT_AREAS, rejections, remote_records.FOLDER):
            for folder in (self._root / area).glob("*"):
                if folder.name.lower() == self._old:
                    for name in _list_files(folder):
                        self._move(f"{area}/{folder.name}/{name}", f"{area}/{self._new}/{name}", name)

    def _move(self, source: str, target: str, name: str) -> None:
        """Move one file. Where both projects have a file of that name, and they differ, both are kept."""
        data = paths.read(self._root, source)
        existing = paths.read(self._root, target)
        key = layout.preference_key(target)
        if key and data and existing and existing != data:
            self._propose_value(key, target, data, existing)
        elif existing != data:
            free = naming.free_path(self._root, target, self._taken)
            if free != target:
                self._session.warn(f"Both had {name}; the one from {self._old} is now {free}.")
            target = free
            self.changes.append(Change(target, NEW, data))
        self.changes.append(Change(source, revision_of(data), None))
        self.moved[source] = target
        self._taken.add(target)

    def _propose_value(self, key: str, target: str, data: bytes, existing: bytes) -> None:
        """Put the old project's value of a preference into the inbox, since a key has only one."""
        proposal = Proposal("replace", target, revision_of(existing), note=f"Its value in {self._old}.")
        candidate, text = candidates.make(documents.parse(target, data), proposal)
        self.changes.append(Change(candidate.file.path, NEW, text))
        self._session.warn(f"Both had {key}; the value from {self._old} waits in {candidate.file.path}.")

    def _retarget_candidates(self) -> None:
        waiting = candidates.waiting(self._root)
        self._taken.update(candidate.proposal.target for candidate in waiting)
        for candidate in waiting:
            if candidate.proposal.slug == self._old:
                data = candidates.retargeted(candidate, self._choose_target(candidate.proposal))
                self.changes.append(Change(candidate.file.path, candidate.file.revision, data))

    def _choose_target(self, proposal: Proposal) -> str:
        target = self.moved.get(proposal.target)
        if target is None:
            target = f"{layout.area_of(proposal.target)}/{self._new}/{layout.below_folder(proposal.target)}"
        if proposal.action == "add" and not layout.preference_key(target):
            target = naming.free_path(self._root, target, self._taken)
            self._taken.add(target)
        return target


def _list_files(folder: Path) -> Iterator[str]:
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and not layout.is_ignored(name):
            yield name
