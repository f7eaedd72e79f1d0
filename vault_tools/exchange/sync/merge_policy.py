"""Decides a merge file by file. Where both sides changed one, both versions are kept, and never spliced."""

import posixpath
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import bundled_files, hand_edits, layout, naming, paths
from vault_tools.vault.creation import INITIAL_FILES
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.merge_commits import ABSENT, File
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of


class Reconciled(NamedTuple):
    """The outcome of a merge.

    `revisions` turn our files into the result. `both_changed` says, by path, where the other version is.
    `refused` are the remote's new files that a vault may not have.
    """

    revisions: dict[str, str]
    both_changed: dict[str, str]
    refused: list[str]


def is_allowed(path: str, file: File) -> bool:
    """Return whether a file may arrive by sync: a regular one, at a plain path where a vault has files."""
    try:
        path.encode()
        is_plain = paths.clean(path) == path
    except (VaultError, UnicodeError):
        return False
    return file.is_regular and is_plain and hand_edits.belongs(path)


class Reconciler:
    """Merges two sets of files by path, given the set that both were made from."""

    def __init__(
        self, repository: Repository, base: dict[str, File], ours: dict[str, File], theirs: dict[str, File]
    ) -> None:
        self._repository = repository
        self._base = base
        self._ours = ours
        self._theirs = {path: file for path, file in theirs.items() if is_allowed(path, file)}
        self._refused = [
            path for path in theirs if path not in self._theirs and theirs[path] != base.get(path)
        ]
        self._used_paths = {*ours, *self._theirs}
        self._revisions: dict[str, str] = {}
        self._both_changed: dict[str, str] = {}

    def reconcile(self) -> Reconciled:
        """Return the outcome. Any candidates that it makes are stored in the repository."""
        for path in sorted(self._used_paths):
            self._reconcile_file(path)
        self._separate_clashing_names()
        return Reconciled(revisions=self._revisions, both_changed=self._both_changed, refused=self._refused)

    def _reconcile_file(self, path: str) -> None:
        ours = self._ours.get(path, ABSENT)
        theirs = self._theirs.get(path, ABSENT)
        if ours.revision == theirs.revision:
            if ours.is_executable and not theirs.is_executable:
                self._revisions[path] = theirs.revision
            return
        base = self._base.get(path, ABSENT).revision
        # Each machine starts its vault from the same templates, so having one is no change of its own.
        is_ours_template = base == NEW and theirs.revision != NEW and _is_template(path, ours.revision)
        is_theirs_template = base == NEW and _is_template(path, theirs.revision)
        if ours.revision == base or is_ours_template:
            self._revisions[path] = theirs.revision
        elif theirs.revision != base and not is_theirs_template:
            self._both_changed[path] = self._keep_both(path, ours.revision, theirs.revision)

    def _keep_both(self, path: str, ours: str, theirs: str) -> str:
        """Keep both sides' changes to a file, and return where the other one is.

        The version that reached the remote first stays in place, so that other clones see no change.
        """
        if theirs != NEW:
            self._revisions[path] = theirs
        our_entry = self._entry(path, ours)
        their_entry = self._entry(path, theirs)
        if NEW in (ours, theirs):
            survivor = our_entry or their_entry
            return self._propose_retiring(survivor) if survivor else path
        if our_entry and their_entry and not self._are_unrelated(our_entry, their_entry):
            note = "Two machines changed this entry. The one that synced first has its version in place."
            return self._propose(our_entry, Proposal("replace", path, theirs, note=note))
        return self._set_aside(path, ours)

    def _are_unrelated(self, ours: Document, theirs: Document) -> bool:
        """Return whether these are two new entries that merely have one title."""
        is_new = ours.path not in self._base and not layout.preference_key(ours.path)
        return is_new and None not in (ours.id, theirs.id) and ours.id != theirs.id

    def _propose_retiring(self, entry: Document) -> str:
        note = "One machine removed or moved this entry while another changed it."
        text = entry.text
        if not entry.sealed:
            text = editing.with_fields(text, {"title": f"Retire: {entry.title}"})
        shown = documents.parse(entry.path, text.encode())
        return self._propose(shown, Proposal("retire", entry.path, entry.revision, note=note))

    def _propose(self, entry: Document, proposal: Proposal) -> str:
        """Add a candidate to the result, and return its path."""
        candidate, data = candidates.make(entry, proposal)
        self._revisions[candidate.file.path] = self._repository.store(data)
        return candidate.file.path

    def _set_aside(self, path: str, revision: str) -> str:
        """Add a version to the result under a numbered name beside `path`, and return that."""
        folder, _, name = path.rpartition("/")
        stem, suffix = posixpath.splitext(name.lstrip("."))
        # `free_path` expects a folder before each name, which at the top is the empty one.
        used = self._used_paths if folder else {f"/{other}" for other in self._used_paths}
        free = naming.free_path(self._repository.root, f"{folder}/{stem}-2{suffix}", used).lstrip("/")
        self._used_paths.add(free)
        self._revisions[free] = revision
        return free

    def _separate_clashing_names(self) -> None:
        """Set a file aside for a folder of its name, and ours for a name in another case or Unicode form."""
        revisions = self._revisions
        arriving = [path for path in revisions if revisions[path] != NEW and path not in self._ours]
        if not arriving:
            return
        staying = {paths.folded(path): path for path in self._ours if revisions.get(path) != NEW}
        our_folders = {folder for path in staying for folder in _folders_above(path)}
        for path in arriving:
            folded = paths.folded(path)
            if folded in our_folders:
                self._both_changed[path] = self._set_aside(path, revisions.pop(path))
            for name in (folded, *_folders_above(folded)):
                if clashing := staying.pop(name, None):
                    revision = revisions.get(clashing, self._ours[clashing].revision)
                    self._both_changed[clashing] = self._set_aside(clashing, revision)
                    revisions[clashing] = NEW

    def _entry(self, path: str, revision: str) -> Document | None:
        """Return a version as an entry, or None unless it is guidance that a candidate can carry."""
        if revision == NEW or not layout.is_guidance(path) or not path.lower().endswith(".md"):
            return None
        try:
            entry = documents.parse(path, self._repository.blob(revision) or b"")
        except VaultError:
            return None
        return None if entry.problems else entry


def _is_template(path: str, revision: str) -> bool:
    name = INITIAL_FILES.get(path)
    return name is not None and revision == revision_of(bundled_files.template(f"vault/{name}").encode())


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
