"""Decides a merge file by file. Where both sides changed one, both versions are kept, and never spliced."""

from contextlib import suppress
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import bundled_files, hand_edits, layout, naming, paths
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.merge_commits import ABSENT, File
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.writer import INITIAL_FILES


class Reconciled(NamedTuple):
    """`revisions` turn our files into the result. `kept` says, by disputed path, where the other side is."""

    revisions: dict[str, str]
    kept: dict[str, str]
    refused: list[str]


def is_welcome(path: str, file: File) -> bool:
    try:
        path.encode()
        is_plain = paths.clean(path) == path
    except (VaultError, UnicodeError):
        return False
    return file.is_regular and is_plain and hand_edits.belongs(path)


class Reconciler:
    def __init__(self, repository: Repository, base: dict[str, File], ours: dict[str, File]) -> None:
        self._repository, self._base, self._ours = repository, base, ours
        self._result = Reconciled({}, {}, [])
        self._taken: set[str] = set()

    def with_(self, arriving: dict[str, File]) -> Reconciled:
        base, ours, (revisions, _, refused) = self._base, self._ours, self._result
        theirs = {path: file.revision for path, file in arriving.items() if is_welcome(path, file)}
        refused += [path for path, file in arriving.items() if path not in theirs and base.get(path) != file]
        self._taken = {*ours, *theirs}
        for path in sorted(self._taken):
            old, mine, other = base.get(path, ABSENT).revision, ours.get(path, ABSENT), theirs.get(path, NEW)
            if other == mine.revision:
                if mine.is_executable and not arriving[path].is_executable:
                    revisions[path] = other
            elif mine.revision == old or (old == NEW != other and self._is_template(path, mine.revision)):
                revisions[path] = other
            elif other != old and not (old == NEW and self._is_template(path, other)):
                self._keep_both(path, mine.revision, other)
        self._part_look_alikes()
        return self._result

    def _keep_both(self, path: str, mine: str, other: str) -> None:
        """The version that reached the remote first stays in place, so that other clones see no change."""
        revisions, kept, _ = self._result
        entry, theirs = self._entry(path, other if mine == NEW else mine), self._entry(path, other)
        if other != NEW:
            revisions[path] = other
        if NEW in (mine, other):
            kept[path] = self._propose_retiring(entry) if entry else path
        elif entry and theirs and not self._are_strangers(entry, theirs):
            note = "Two machines changed this entry. The one that synced first has its version in place."
            kept[path] = self._propose(entry, Proposal("replace", path, other, note=note))
        else:
            kept[path] = self._set_beside(path, mine)

    def _are_strangers(self, mine: Document, other: Document) -> bool:
        """Two new entries that merely have one title."""
        is_new = mine.path not in self._base and not layout.preference_key(mine.path)
        return is_new and None not in (mine.id, other.id) and mine.id != other.id

    def _propose_retiring(self, entry: Document) -> str:
        note = "One machine removed or moved this entry while another changed it."
        text = (
            entry.text
            if entry.sealed
            else editing.with_fields(entry.text, {"title": f"Retire: {entry.title}"})
        )
        shown = documents.parse(entry.path, text.encode())
        return self._propose(shown, Proposal("retire", entry.path, entry.revision, note=note))

    def _propose(self, entry: Document, proposal: Proposal) -> str:
        candidate, data = candidates.make(entry, proposal)
        self._result.revisions[candidate.file.path] = self._repository.store(data)
        return candidate.file.path

    def _set_beside(self, path: str, revision: str) -> str:
        folder, _, name = path.rpartition("/")
        stem, dot, suffix = name.lstrip(".").rpartition(".")
        stem, suffix = (stem, dot + suffix) if dot else (suffix, "")
        taken = {f"{folder}/{other.removeprefix(f'{folder}/')}" for other in self._taken}
        free = naming.free_path(self._repository.root, f"{folder}/{stem}-2{suffix}", taken).lstrip("/")
        self._taken.add(free)
        self._result.revisions[free] = revision
        return free

    def _part_look_alikes(self) -> None:
        """A file steps aside for a folder, and ours for a name that differs only by case or Unicode form."""
        revisions, kept, _ = self._result
        new = [path for path, revision in revisions.items() if revision != NEW and path not in self._ours]
        staying = {paths.folded(path): path for path in self._ours if revisions.get(path) != NEW}
        folders = {folder for path in staying for folder in _folders(path)} if new else set()
        for path in new:
            folded = paths.folded(path)
            if folded in folders:
                kept[path] = self._set_beside(path, revisions.pop(path))
            for twin in filter(None, (staying.pop(name, None) for name in (folded, *_folders(folded)))):
                kept[twin] = self._set_beside(twin, revisions.get(twin, self._ours[twin].revision))
                revisions[twin] = NEW

    def _entry(self, path: str, revision: str) -> Document | None:
        """None unless it is guidance that a candidate can carry."""
        with suppress(VaultError):
            if layout.is_guidance(path) and path.lower().endswith(".md"):
                entry = documents.parse(path, self._repository.blob(revision) or b"")
                return None if entry.problems else entry
        return None

    def _is_template(self, path: str, revision: str) -> bool:
        name = INITIAL_FILES.get(path)
        return name is not None and revision == revision_of(bundled_files.template(f"vault/{name}").encode())


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
