"""Recognises, under any earlier name, the plain text of an entry that has since been sealed."""

from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.history import Step
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW
from vault_tools.vault.secrets import sealing

# As for Git's own detection of renames: a file with this share of another's lines is the same file.
_SAME_SHARE = 0.5


class SealedHistory:
    """The ids and the lines of all the plain versions that sealed entries have had."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._ids: set[str] = set()
        self._lines: set[str] = set()
        removals = history.removals(repository)
        sealing_commits = set(filter(self._seals, {removal.commit for removal in removals}))
        for removal in removals:
            if removal.commit in sealing_commits:
                for step in history.versions(repository, removal.path):
                    self._add(step)

    def includes(self, removal: Step) -> bool:
        """Return whether the file that a step removed was, by its id or its text, later sealed."""
        entry = self._read_plain(removal.path, removal.before)
        if entry is None:
            return False
        if entry.id in self._ids:
            return True
        lines = _own_lines(entry)
        return bool(lines) and len(lines & self._lines) >= _SAME_SHARE * len(lines)

    def _seals(self, commit: str) -> bool:
        """Return whether a commit added a sealed file, and did not only move one."""
        steps = history.steps_of(self._repository, commit)
        sealed = [step for step in steps if sealing.has_sealed_name(step.path)]
        return bool({step.after for step in sealed} - {step.before for step in steps} - {NEW})

    def _add(self, step: Step) -> None:
        entry = self._read_plain(step.path, step.after)
        if entry:
            self._lines |= _own_lines(entry)
            if entry.id:
                self._ids.add(entry.id)

    def _read_plain(self, path: str, revision: str) -> Document | None:
        with suppress(VaultError):
            entry = documents.parse(path, self._repository.blob(revision) or b"")
            if not entry.sealed:
                return entry
        return None


def _own_lines(entry: Document) -> set[str]:
    """Return the lines of the body, without the headings that entries of one kind share."""
    return {line.strip() for line in entry.body.splitlines() if line.strip() and not line.startswith("#")}
