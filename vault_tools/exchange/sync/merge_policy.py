"""Decides a merge file by file. Where both sides changed one, both versions are kept, and never spliced."""

import posixpath
from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.exchange.sync import settings_merge
from vault_tools.exchange.sync.marking import with_confidentiality
from vault_tools.exchange.sync.own_files import folders_above
from vault_tools.exchange.sync.sides import Files
from vault_tools.vault import bundled_files, layout, naming, paths
from vault_tools.vault.creation import INITIAL_FILES
from vault_tools.vault.format import candidates, conflict_markers, documents, editing
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git.merge_commits import ABSENT, File
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import CONFIDENTIALITIES


class Reconciler:
    """Merges two sets of files by path, given the set that both were made from.

    `files` is the result, and `both_changed` says, by path, where the other version is.
    """

    def __init__(self, repository: Repository, base: Files, ours: Files, theirs: Files) -> None:
        self._repository = repository
        self._base = base
        self._ours = ours
        self._theirs = theirs
        self._used_paths = {*ours, *theirs}
        self.files: Files = dict(ours)
        self.both_changed: dict[str, str] = {}

    def reconcile(self) -> None:
        """Work out the result. Any files that it makes are stored in the repository."""
        for path in sorted(self._used_paths):
            self._reconcile_file(path)
        self._separate_clashing_names()

    def _reconcile_file(self, path: str) -> None:
        ours = self._ours.get(path, ABSENT)
        theirs = self._theirs.get(path, ABSENT)
        if ours.revision == theirs.revision:
            if ours.is_executable and not theirs.is_executable:
                self._put(path, theirs.revision)
            return
        base = self._base.get(path, ABSENT).revision
        # Each machine starts its vault from the same templates, so having one is no change of its own.
        is_ours_template = base == NEW and theirs.revision != NEW and _is_template(path, ours.revision)
        is_theirs_template = base == NEW and _is_template(path, theirs.revision)
        if ours.revision == base or is_ours_template:
            self._put(path, theirs.revision)
        elif theirs.revision != base and not is_theirs_template:
            self._reconcile_changes(path, base, ours.revision, theirs.revision)

    def _reconcile_changes(self, path: str, base: str, ours: str, theirs: str) -> None:
        """Merge a file that both sides have changed."""
        if path == layout.SETTINGS and NEW not in (ours, theirs):
            merged = settings_merge.merge(self._read(base), self._read(ours), self._read(theirs))
            self._put(path, self._repository.store(merged))
        elif self._is_only_retargeted(path, base, ours):
            self._put(path, theirs)
        elif not self._is_only_retargeted(path, base, theirs):
            self.both_changed[path] = self._keep_both(path, ours, theirs)

    def _is_only_retargeted(self, path: str, base: str, revision: str) -> bool:
        """Return whether this is a candidate that proposes the same text, as after a project's rename."""
        if layout.area_of(path) != layout.INBOX:
            return False
        before = self._parse(path, base)
        after = self._parse(path, revision)
        if before is None or after is None or before.problems or after.problems:
            return False
        return candidates.read(before).text == candidates.read(after).text

    def _keep_both(self, path: str, ours: str, theirs: str) -> str:
        """Keep both sides' changes to a file, and return where the other one is.

        The version that reached the remote first stays in place, so that other clones see no change.
        """
        is_unrelated = self._are_unrelated(path, ours, theirs)
        if not is_unrelated:
            ours = self._raise_confidentiality(path, ours, theirs)
            theirs = self._raise_confidentiality(path, theirs, ours)
        if theirs != NEW:
            self._put(path, theirs)
        our_entry = self._entry(path, ours)
        their_entry = self._entry(path, theirs)
        if NEW in (ours, theirs):
            survivor = our_entry or their_entry
            return self._propose_retiring(survivor) if survivor else path
        if our_entry and their_entry and not is_unrelated:
            note = "Two machines changed this entry. The one that synced first has its version in place."
            return self._propose(our_entry, Proposal("replace", path, theirs, note=note))
        return self._set_aside(path, ours)

    def _are_unrelated(self, path: str, ours: str, theirs: str) -> bool:
        """Return whether these are two new entries that merely have one title."""
        if path in self._base or layout.preference_key(path):
            return False
        versions = (self._parse(path, ours), self._parse(path, theirs))
        return len({version.id for version in versions if version and version.id}) == len(versions)

    def _raise_confidentiality(self, path: str, revision: str, other_revision: str) -> str:
        """Return a version with the other one's confidentiality, if that is for a narrower audience."""
        version = self._parse(path, revision)
        other = self._parse(path, other_revision)
        # Conflict markers withhold a file, and say nothing about its audience.
        if version is None or other is None or conflict_markers.unresolved_line(path, other.text):
            return revision
        level = other.access.confidentiality
        if CONFIDENTIALITIES.index(level) <= CONFIDENTIALITIES.index(version.access.confidentiality):
            return revision
        text = with_confidentiality(version.text, level)
        return self._repository.store(text.encode())

    def _propose_retiring(self, entry: Document) -> str:
        note = "One machine removed this entry while another changed it."
        text = entry.text
        if not entry.sealed:
            text = editing.with_fields(text, {"title": f"Retire: {entry.title}"})
        shown = documents.parse(entry.path, text.encode())
        return self._propose(shown, Proposal("retire", entry.path, entry.revision, note=note))

    def _propose(self, entry: Document, proposal: Proposal) -> str:
        """Add a candidate to the result, and return its path."""
        candidate, data = candidates.make(entry, proposal)
        self._put(candidate.file.path, self._repository.store(data))
        return candidate.file.path

    def _set_aside(self, path: str, revision: str) -> str:
        """Add a version to the result under a numbered name beside `path`, and return that."""
        folder, _, name = path.rpartition("/")
        stem, suffix = posixpath.splitext(name.lstrip("."))
        # `free_path` expects a folder before each name, which at the top is the empty one.
        used = self._used_paths if folder else {f"/{other}" for other in self._used_paths}
        free = naming.free_path(self._repository.root, f"{folder}/{stem}-2{suffix}", used).lstrip("/")
        self._used_paths.add(free)
        self._put(free, revision)
        return free

    def _separate_clashing_names(self) -> None:
        """Set a file aside for a folder of its name, and ours for a name in another case or Unicode form."""
        arriving = [path for path in self.files if path not in self._ours]
        if not arriving:
            return
        staying = {paths.folded(path): path for path in self._ours if path in self.files}
        our_folders = {folder for path in staying for folder in folders_above(path)}
        for path in arriving:
            folded = paths.folded(path)
            if folded in our_folders:
                self.both_changed[path] = self._set_aside(path, self.files.pop(path).revision)
            for name in (folded, *folders_above(folded)):
                if clashing := staying.pop(name, None):
                    self.both_changed[clashing] = self._set_aside(clashing, self.files.pop(clashing).revision)

    def _put(self, path: str, revision: str) -> None:
        if revision == NEW:
            self.files.pop(path, None)
        else:
            self.files[path] = File(revision)

    def _entry(self, path: str, revision: str) -> Document | None:
        """Return a version as an entry, or None unless it is guidance that a candidate can carry."""
        entry = self._parse(path, revision)
        return entry if entry and layout.is_guidance(path) and not entry.problems else None

    def _parse(self, path: str, revision: str) -> Document | None:
        if path.lower().endswith(".md"):
            with suppress(VaultError):
                return documents.parse(path, self._read(revision))
        return None

    def _read(self, revision: str) -> bytes:
        return self._repository.blob(revision) or b""


def _is_template(path: str, revision: str) -> bool:
    name = INITIAL_FILES.get(path)
    return name is not None and revision == revision_of(bundled_files.template(f"vault/{name}").encode())
