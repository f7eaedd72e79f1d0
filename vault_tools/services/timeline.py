"""Lists the vault's commits, leaving out whatever concerns an entry that is out of view."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services.versions import Moves
from vault_tools.vault import layout, paths
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.history import Step
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW
from vault_tools.vault.visibility import Access, View, visible


class VisibleCommit(NamedTuple):
    """What one commit did to the entries in view, and what may be shown of its message."""

    steps: list[Step]
    subject: str
    reason: str


def visible_commits(session: Session, view: View) -> Iterator[VisibleCommit]:
    """Yield the commits that changed an entry in view, newest first."""
    if not session.vault.has_history:
        return
    repository = Repository(session.vault.root)
    entries = _Entries(session, repository, view)
    for all_steps in history.steps_by_commit(repository):
        steps = [step for step in all_steps if not _is_bookkeeping(step)]
        shown = entries.select_visible(steps)
        if not shown:
            continue
        if len(shown) == len(steps):
            yield VisibleCommit(shown, subject=shown[0].subject, reason=shown[0].reason)
        else:
            # Its message may be about one of the files that are out of view.
            yield VisibleCommit(shown, subject=_describe(shown), reason="")


def _is_bookkeeping(step: Step) -> bool:
    """Return whether a file is no entry: a setting, or the candidate that a review has decided on."""
    if step.path == layout.SETTINGS or ("/" not in step.path and layout.is_ignored(step.path)):
        return True
    return bool(step.message.review) and layout.area_of(step.path) in (layout.INBOX, layout.RECORDS)


def _describe(steps: list[Step]) -> str:
    """Return a subject that says only what these steps did."""
    if all(step.before == NEW for step in steps):
        return "added"
    if all(step.after == NEW for step in steps):
        return "removed"
    return "changed"


class _Entries:
    """Follows entries back through the commits. The latest version of each decides who sees its past."""

    def __init__(self, session: Session, repository: Repository, view: View) -> None:
        self._root = session.vault.root
        self._repository = repository
        self._view = view
        # An old version may well be past its validity time, which only maintenance ignores.
        self._view_of_past = view._replace(purpose="maintenance")
        self._moves = Moves(repository)
        # For each path, whether the entry that had it at the commit now reached is in view today.
        self._in_view: dict[str, bool] = {}
        # An id follows an entry that was renamed and edited in one commit.
        self._restricted_ids: set[str] = set()

    def select_visible(self, steps: list[Step]) -> list[Step]:
        """Return those of one commit's steps that may be shown. Commits must come newest first."""
        written = [step for step in steps if step.after != NEW]
        removed = [step for step in steps if step.after == NEW]
        shown = [step for step in written if self._is_write_visible(step)]
        new_paths = {step.after: step.path for step in written if step.before == NEW}
        for step in removed:
            self._in_view[step.path] = self._is_removal_visible(step, new_paths.get(step.before))
        return shown + [step for step in removed if self._in_view[step.path]]

    def _is_write_visible(self, step: Step) -> bool:
        if not visible(self._view, step.path, Access()):
            return False
        data = self._repository.blob(step.after)
        if step.path not in self._in_view:
            latest = self._read_disk(step.path) or data
            self._in_view[step.path] = self._allows(self._view, step.path, latest)
            if latest == data:
                return self._in_view[step.path]
        return self._in_view[step.path] and self._allows(self._view_of_past, step.path, data)

    def _is_removal_visible(self, step: Step, moved_to: str | None) -> bool:
        if not visible(self._view, step.path, Access()):
            return False
        data = self._repository.blob(step.before)
        if moved_to:
            return self._in_view.get(moved_to, False) and self._allows(self._view_of_past, step.path, data)
        # It may have been brought back since, in a commit or by hand.
        if not self._in_view.get(step.path, True):
            return False
        latest = self._read_disk(step.path) or data
        return (
            self._allows(self._view, step.path, latest)
            and self._allows(self._view_of_past, step.path, data)
            and not self._moves.is_move(step)
        )

    def _allows(self, view: View, path: str, data: bytes | None) -> bool:
        """Return whether `view` may see one version of a file, and note its id if it is restricted."""
        entry = _parse(path, data)
        if entry is None:
            return False
        if entry.restricted and entry.id and view is self._view:
            self._restricted_ids.add(entry.id)
        return entry.id not in self._restricted_ids and visible(view, path, entry.access)

    def _read_disk(self, path: str) -> bytes | None:
        try:
            return paths.read(self._root, path)
        except VaultError:
            return None


def _parse(path: str, data: bytes | None) -> Document | None:
    """Return a file as an entry, or None if it is not Markdown that can be read."""
    if data is None or not path.lower().endswith(".md"):
        return None
    return documents.try_parse(path, data)
