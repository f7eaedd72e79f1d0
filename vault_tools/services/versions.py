"""The committed versions of an entry, under the same rules of visibility as the entry itself."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, VaultError
from vault_tools.services import lookup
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


class EntryHistory:
    """Raises NotFoundError unless the latest version, on disk or retired, is in view."""

    def __init__(self, session: Session, name: str, view: View) -> None:
        self._view = view
        self._repository = Repository(session.vault.root) if session.vault.has_history else None
        for path in self._paths(session, name):
            if visible(view, path, Access()):
                self.path, self.steps = path, self._steps(path)
                self.on_disk = paths.read(session.vault.root, path)
                last = next((step.after for step in self.steps[::-1] if step.after != NEW), NEW)
                latest = self.on_disk or self._bytes(last)
                if latest and self._allows(documents.parse(path, latest), view):
                    return
        raise lookup.not_found(name)

    def version(self, typed: str) -> tuple[Document, bytes]:
        """By its number, by a commit, by its revision, or `now` for what is on disk."""
        data = self.on_disk if typed.lower() == "now" else self._bytes(self._revision(typed.lower()))
        entry = documents.parse(self.path, data) if data and data.strip() else None
        if data and entry and self._allows(entry, self._view._replace(purpose="maintenance")):
            return entry, data
        hint = f"`memory history {self.path}` lists its versions."
        raise NotFoundError(f"{self.path} has no readable version {typed[:100]}.", hint)

    def _allows(self, entry: Document, view: View) -> bool:
        """Maintenance may bring back a sealed file, which it does without opening it."""
        return visible(view, entry.path, entry.access) or (
            entry.sealed and self._view.purpose == "maintenance"
        )

    def _paths(self, session: Session, name: str) -> Iterator[str]:
        yield from lookup.paths_for(session, name, self._view)
        if not lookup.is_path(name):
            yield from (entry.path for entry, _ in retired(session, self._view) if entry.id == name)

    def _steps(self, path: str) -> list[Step]:
        """What once had this name, but lives on under another, is not this entry's past."""
        if self._repository is None:
            return []
        steps, lives_on = history.versions(self._repository, path), _lives_on(self._repository)
        ends = [number for number, step in enumerate(steps, 1) if step.after == NEW and lives_on(step)]
        return steps[max(ends, default=0) :]

    def _revision(self, typed: str) -> str:
        if re.fullmatch(r"\d{1,6}", typed):
            return self.steps[int(typed) - 1].after if 0 < int(typed) <= len(self.steps) else NEW
        if not self._repository or not re.fullmatch(r"[0-9a-f]{4,40}|head[~^0-9]*", typed):
            return NEW
        named = (
            step.after for step in self.steps if step.commit.startswith(typed) or step.after.startswith(typed)
        )
        revision = next(named, None) or history.revision_at(
            self._repository, typed.replace("head", "HEAD"), self.path
        )
        return revision if any(step.after == revision for step in self.steps) else NEW

    def _bytes(self, revision: str) -> bytes | None:
        return self._repository.blob(revision) if self._repository else None


def retired(session: Session, view: View) -> Iterator[tuple[Document, Step]]:
    """The last version of each removed entry that would be in view, with the step that removed it."""
    if not session.vault.has_history:
        return
    repository = Repository(session.vault.root)
    lives_on = _lives_on(repository)
    for step in history.removals(repository):
        gone = step.path.lower().endswith(".md") and not (session.vault.root / step.path).exists()
        if gone and visible(view, step.path, Access()) and not lives_on(step):
            try:
                entry = documents.parse(step.path, repository.blob(step.before) or b"")
            except VaultError:
                continue
            if visible(view, entry.path, entry.access):
                yield entry, step


def _lives_on(repository: Repository) -> Callable[[Step], bool]:
    """Whether a removal was really a move, or a sealing."""

    @cache
    def added(commit: str) -> tuple[set[str], bool]:
        new = [step for step in history.steps_of(repository, commit) if step.before == NEW]
        return {step.after for step in new}, any(sealing.has_sealed_name(step.path) for step in new)

    return lambda step: step.before in added(step.commit)[0] or added(step.commit)[1]
