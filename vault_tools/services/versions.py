"""Finds the committed versions of an entry, under the same rules of visibility as the entry itself."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, VaultError
from vault_tools.services import entry_names, lookup
from vault_tools.services.sealed_history import SealedHistory
from vault_tools.vault import paths
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.history import Step
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW
from vault_tools.vault.secrets import sealing
from vault_tools.vault.visibility import Access, View, visible

VERSION_HELP = "a number from `history` (1 is the oldest), a commit, or `now`"

# Seven digits or more are taken for an abbreviated commit.
_VERSION_NUMBER = re.compile(r"\d{1,6}")
_COMMIT_OR_REVISION = re.compile(r"[0-9a-f]{4,40}|head[~^0-9]*")


class EntryVersion(NamedTuple):
    """One version of an entry, parsed and as it was stored."""

    entry: Document
    data: bytes


class EntryHistory:
    """The versions of one entry: its `path`, its committed `steps`, and its bytes `on_disk`."""

    def __init__(self, session: Session, name: str, view: View) -> None:
        """Find the entry. Raise NotFoundError unless its latest version, on disk or retired, is in view."""
        self._view = view
        self._repository = Repository(session.vault.root) if session.vault.has_history else None
        for path in _possible_paths(session, name, view):
            if not visible(view, path, Access()):
                continue
            self.path = path
            self.steps = self._read_steps(path)
            self.on_disk = paths.read(session.vault.root, path)
            latest = self.on_disk or self._read_last_committed()
            if latest and self._may_open(documents.parse(path, latest), view):
                return
        raise lookup.not_found_error(name)

    def find_version(self, typed: str) -> EntryVersion:
        """Return a version by its number, by a commit, by its revision, or by `now` for what is on disk."""
        data = self._read_version(typed.lower())
        if data and data.strip():
            entry = documents.parse(self.path, data)
            # An old version may well be past its validity time, which only maintenance ignores.
            if self._may_open(entry, self._view._replace(purpose="maintenance")):
                return EntryVersion(entry=entry, data=data)
        raise NotFoundError(
            f"{self.path} has no readable version {typed[:ECHOED_CHARS]}.",
            f"`memory history {self.path}` lists its versions.",
        )

    def _may_open(self, entry: Document, view: View) -> bool:
        """Return whether the caller may have this version.

        Maintenance may bring back a sealed file, which it does without decrypting it.
        """
        if entry.sealed and self._view.purpose == "maintenance":
            return True
        return visible(view, entry.path, entry.access)

    def _read_steps(self, path: str) -> list[Step]:
        """Return the commits that changed the entry, oldest first.

        What once had this name, but lives on under another, is not this entry's past.
        """
        if self._repository is None:
            return []
        moves = Moves(self._repository)
        steps: list[Step] = []
        for step in history.versions(self._repository, path):
            if step.after == NEW and moves.is_move(step):
                steps.clear()
            else:
                steps.append(step)
        return steps

    def _read_last_committed(self) -> bytes | None:
        for step in reversed(self.steps):
            if step.after != NEW:
                return self._read_blob(step.after)
        return None

    def _read_version(self, typed: str) -> bytes | None:
        if typed == "now":
            return self.on_disk
        if _VERSION_NUMBER.fullmatch(typed):
            return self._read_blob(self._revision_by_number(int(typed)))
        if _COMMIT_OR_REVISION.fullmatch(typed):
            return self._read_blob(self._revision_by_commit(typed))
        return None

    def _revision_by_number(self, number: int) -> str:
        if 1 <= number <= len(self.steps):
            return self.steps[number - 1].after
        return NEW

    def _revision_by_commit(self, typed: str) -> str:
        """Return the entry's revision that a commit or an abbreviation names, or else NEW."""
        if self._repository is None:
            return NEW
        for step in self.steps:
            if step.commit.startswith(typed) or step.after.startswith(typed):
                return step.after
        revision = history.revision_at(self._repository, typed.replace("head", "HEAD"), self.path)
        if any(step.after == revision for step in self.steps):
            return revision
        return NEW

    def _read_blob(self, revision: str) -> bytes | None:
        if self._repository is None:
            return None
        return self._repository.blob(revision)


def find_retired(session: Session, view: View) -> Iterator[tuple[Document, Step]]:
    """Yield the last version of each removed entry that would be in view, with the step that removed it."""
    if not session.vault.has_history:
        return
    repository = Repository(session.vault.root)
    moves = Moves(repository)
    for step in history.removals(repository):
        if not step.path.lower().endswith(".md") or (session.vault.root / step.path).exists():
            continue
        if not visible(view, step.path, Access()) or moves.is_move(step):
            continue
        try:
            entry = documents.parse(step.path, repository.blob(step.before) or b"")
        except VaultError:
            continue
        if visible(view, entry.path, entry.access):
            yield entry, step


def _possible_paths(session: Session, name: str, view: View) -> Iterator[str]:
    """Yield the paths that `name` could mean. Retired entries cost most to find, so they come last."""
    yield from lookup.possible_paths(session, name, view)
    yield from entry_names.find_current(session, name, view)
    if lookup.is_path(name) and not session.caller.is_at_a_terminal:
        return
    retired = [entry for entry, _ in find_retired(session, view)]
    yield from (entry.path for entry in retired if entry.id == name)
    if session.caller.is_at_a_terminal:
        yield from entry_names.find_among(name, retired)


class _Additions(NamedTuple):
    """The revisions of the files that one commit added, and whether one of them is sealed."""

    revisions: set[str]
    has_sealed_file: bool


class Moves:
    """Tells the removals that were really moves. It reads each commit once, however much that removed."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._by_commit: dict[str, _Additions] = {}

    def is_move(self, removal: Step) -> bool:
        """Return whether a removed file lives on: under another name in the same commit, or sealed."""
        if removal.commit not in self._by_commit:
            self._by_commit[removal.commit] = self._read_additions(removal.commit)
        added = self._by_commit[removal.commit]
        if removal.before in added.revisions or added.has_sealed_file:
            return True
        return self._sealed.includes(removal)

    @cached_property
    def _sealed(self) -> SealedHistory:
        return SealedHistory(self._repository)

    def _read_additions(self, commit: str) -> _Additions:
        added = [step for step in history.steps_of(self._repository, commit) if step.before == NEW]
        return _Additions(
            revisions={step.after for step in added},
            has_sealed_file=any(sealing.has_sealed_name(step.path) for step in added),
        )
