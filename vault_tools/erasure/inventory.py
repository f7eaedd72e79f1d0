"""Every version of every file that a vault holds, in Git or on disk, and which of them are one entry."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure.contents import Content, id_in
from vault_tools.errors import VaultError
from vault_tools.text.progress import Progress
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import purging, references
from vault_tools.vault.git.objects import Commit, Objects
from vault_tools.vault.git.raw_trees import Delta
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.raw_files import files_in, read_file
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets import sealing
from vault_tools.vault.vault import Vault

# A commit that removes and adds more pairs of files than this is not searched for edited moves.
_MOST_COMPARED = 400
# Every version is searched several times, and most vaults fit in this much memory.
_CACHE_BYTES = 64_000_000


class Version(NamedTuple):
    """One file's content at one path."""

    path: str
    revision: str


class Inventory:
    """All that a vault holds.

    `versions` has each version with the time at which it first appeared, the older before the newer.
    `on_disk` has the file of each version that is in a work tree, and `changes` what each commit changed.
    """

    def __init__(self, vault: Vault, repository: Repository, progress: Progress) -> None:
        self.vault = vault
        self.repository = repository
        self.progress = progress
        self.objects = Objects(repository)
        self.keys = sealing.Keys(vault)
        heads, self.tags = self.objects.peel(references.tips(repository))
        self.commits = self.objects.history(heads)
        self.changes: dict[str, list[Delta]] = {}
        self.versions: dict[Version, float] = {}
        self.on_disk: dict[Version, Path] = {}
        self._uncommitted_changes: list[list[Delta]] = []
        self._cache: dict[str, bytes] = {}
        self._cache_room = _CACHE_BYTES
        for done, commit in enumerate(self.commits):
            progress("Reading history", done, len(self.commits))
            self._add_commit(commit)
        for tree in references.work_trees(repository):
            self._add_work_tree(tree)

    def data(self, version: Version) -> bytes:
        """Return a version's bytes as they are stored."""
        if version.revision in self._cache:
            return self._cache[version.revision]
        file = self.on_disk.get(version)
        if file and not self.repository.has(version.revision):
            return read_file(file) or b""
        data = self.objects.read(version.revision)
        self._keep_in_cache(version.revision, data)
        return data

    def content(self, version: Version) -> Content:
        """Return what a version says. Raise VaultError if it is sealed and cannot be opened here."""
        return Content(version.path, self.data(version), self.keys)

    def content_or_none(self, version: Version) -> Content | None:
        """Return what a version says, or None if it is sealed and cannot be opened here."""
        try:
            return self.content(version)
        except VaultError:
            return None

    def document(self, version: Version) -> Document | None:
        """Return a version as an entry, or None if it is not one or cannot be opened here."""
        content = self.content_or_none(version)
        return content.document if content else None

    def id_of(self, version: Version) -> str | None:
        """Return the id in a version's front matter, if it has one."""
        return id_in(self.data(version))

    def branch_history(self) -> list[Commit]:
        """Return the commits that HEAD is made of, parents first."""
        head = self.repository.head_id()
        return self.objects.history([head] if head else [])

    def branch_versions(self) -> set[Version]:
        """Return the versions in HEAD's history."""
        return {version for commit in self.branch_history() for version in self.written_by(commit.id)}

    def written_by(self, commit_id: str) -> list[Version]:
        """Return the versions that a commit adds."""
        return _added_versions(self.changes.get(commit_id, []))

    def stray_objects(self) -> list[str]:
        """Return the Git objects that nothing refers to, such as a file that was staged and then changed."""
        known = {*self.changes, *self.objects.differ.seen}
        known.update(tag.id for tag in self.tags)
        known.update(version.revision for version in self.versions)
        return sorted(set(self.objects) - known)

    def entry_of(self, version: Version) -> list[Version]:
        """Return all versions of the same entry, under any name. The last is on disk, or else the newest."""
        found = {version}
        waiting = [version]
        while waiting:
            one = waiting.pop()
            for other in self._neighbours.get(one, ()):
                if other not in found and self._are_one_entry(one, other):
                    found.add(other)
                    waiting.append(other)
        return sorted(found, key=lambda version: (version in self.on_disk, self._order[version]))

    def entries_of(self, versions: Iterable[Version]) -> list[list[Version]]:
        """Return each entry that one of these versions belongs to, once, as `entry_of` does."""
        entries = []
        seen: set[Version] = set()
        for version in versions:
            if version not in seen:
                entry = self.entry_of(version)
                entries.append(entry)
                seen.update(entry)
        return entries

    def _add_commit(self, commit: Commit) -> None:
        self.changes[commit.id] = self.objects.changes(commit)
        for version in self.written_by(commit.id):
            self.versions.setdefault(version, commit.time)

    def _add_work_tree(self, tree: references.WorkTree) -> None:
        """Add what is staged in a work tree, and then what is on its disk."""
        head = Repository(tree.root).head_id()
        committed = self.objects.files(head) if head else {}
        working = self._read_working_files(tree.root)
        for files in (purging.staged(tree), working):
            deltas = _differences(committed, files)
            self._uncommitted_changes.append(deltas)
            for version in _added_versions(deltas):
                self.versions.setdefault(version, self._time_saved(version))

    def _read_working_files(self, root: Path) -> dict[str, str]:
        """Add a work tree's files to `on_disk`, and return their revisions by path."""
        revisions = {}
        for path, file in files_in(root):
            data = read_file(file)
            if data is not None:
                revisions[path] = revision_of(data)
                self._keep_in_cache(revisions[path], data)
                self.on_disk[Version(path, revisions[path])] = file
        return revisions

    def _keep_in_cache(self, revision: str, data: bytes) -> None:
        if len(data) <= self._cache_room:
            self._cache[revision] = data
            self._cache_room -= len(data)

    def _time_saved(self, version: Version) -> float:
        if version in self.on_disk:
            return self.on_disk[version].lstat().st_mtime
        return time.time()

    @cached_property
    def _order(self) -> dict[Version, int]:
        return {version: number for number, version in enumerate(self.versions)}

    @cached_property
    def _neighbours(self) -> dict[Version, list[Version]]:
        """Return, for each version, those that may come just before or after it."""
        neighbours: dict[Version, list[Version]] = {}
        for deltas in (*self.changes.values(), *self._uncommitted_changes):
            for old, new in _successions(deltas):
                neighbours.setdefault(old, []).append(new)
                neighbours.setdefault(new, []).append(old)
        return neighbours

    def _are_one_entry(self, one: Version, other: Version) -> bool:
        """Return whether two neighbours are versions of the same entry."""
        if one.revision == other.revision:
            return True
        is_same_path = one.path == other.path
        # A handoff slot, or a name that is used again, holds one unrelated text after another.
        if is_same_path and layout.area_of(one.path) == "handoffs":
            return False
        if self._was_sealed_as(one, other) or self._was_sealed_as(other, one):
            return True
        one_id = self.id_of(one)
        other_id = self.id_of(other)
        if one_id and other_id:
            return one_id == other_id
        return is_same_path or self._share_most_lines(one, other)

    def _was_sealed_as(self, plain: Version, sealed: Version) -> bool:
        """Return whether sealing gave an entry a new id. Its name is then the link; it is sealed too."""
        if sealing.has_sealed_name(plain.path) or not sealing.has_sealed_name(sealed.path):
            return False
        plain_id = self.id_of(plain)
        if sealing.opaque_id(plain_id) == plain_id:
            return False
        content = self.content_or_none(sealed)
        return content is not None and content.name == layout.below_folder(plain.path)

    def _share_most_lines(self, one: Version, other: Version) -> bool:
        lines = self._body_lines(one)
        other_lines = self._body_lines(other)
        return len(lines & other_lines) > max(len(lines), len(other_lines)) / 2

    def _body_lines(self, version: Version) -> set[str]:
        document = self.document(version)
        lines = document.body.splitlines() if document else []
        return {line.strip() for line in lines if line.strip() and not line.startswith("##")}


def _added_versions(deltas: list[Delta]) -> list[Version]:
    return [Version(delta.path, delta.after) for delta in deltas if delta.after != NEW]


def _differences(before: dict[str, str], after: dict[str, str]) -> list[Delta]:
    """Return how two sets of revisions by path differ."""
    paths = sorted({*before, *after})
    deltas = (Delta(path=path, before=before.get(path, NEW), after=after.get(path, NEW)) for path in paths)
    return [delta for delta in deltas if delta.before != delta.after]


def _successions(deltas: list[Delta]) -> Iterator[tuple[Version, Version]]:
    """Yield each old and new version that a commit links: at one path, or as the ends of a possible move."""
    removed: dict[str, Version] = {}
    added: list[Version] = []
    for delta in deltas:
        if delta.after == NEW:
            removed[delta.before] = Version(delta.path, delta.before)
        elif delta.before == NEW:
            added.append(Version(delta.path, delta.after))
        else:
            yield Version(delta.path, delta.before), Version(delta.path, delta.after)
    unmatched = []
    for new in added:
        if new.revision in removed:
            yield removed[new.revision], new
        else:
            unmatched.append(new)
    if len(removed) * len(unmatched) <= _MOST_COMPARED:
        moved_unchanged = {new.revision for new in added}
        for old in removed.values():
            if old.revision not in moved_unchanged:
                yield from ((old, new) for new in unmatched)
