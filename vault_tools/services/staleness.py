"""Finds the entries that nobody has used or written for a long time."""

from collections.abc import Iterable
from dataclasses import dataclass

from vault_tools.core.session import Session
from vault_tools.learning import curation, usage
from vault_tools.search.results import IndexedFile
from vault_tools.services import usage_records
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import scan
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import View, visible


@dataclass(frozen=True)
class Stale:
    """An entry that has gone unused for `days`."""

    path: str
    days: int


def find_stale(session: Session, view: View, files: Iterable[IndexedFile]) -> list[Stale]:
    """Return the entries in force that are stale and not pinned, longest unused first."""
    recall = view._replace(purpose="recall")
    in_force = [entry for entry in files if visible(recall, entry.path, entry.access)]
    last_used = _read_last_used(session)
    # An older change cannot keep an entry from being retired, so the history is read no further.
    since = view.as_of - curation.RETIRE_DAYS * curation.DAY_SECONDS
    last_written = _read_last_written(session.vault, in_force, since)
    stale = []
    for entry in in_force:
        days = curation.days_unused(entry, last_used, last_written.get(entry.path), view.as_of)
        if days >= curation.STALE_DAYS and not entry.pinned:
            stale.append(Stale(entry.path, days))
    return sorted(stale, key=lambda entry: entry.days, reverse=True)


def _read_last_used(session: Session) -> dict[str, str]:
    """Return the last day on which any machine used each entry, by its id or path."""
    uses = list(usage_records.last_days(session.vault).items())
    records = [path for path, _ in scan.markdown(session.vault.root, usage.FOLDER)]
    for record in load_unfiltered(session, records):
        uses += usage.parse(record.text).items()
    # Of the days for one name, the latest sorts last and so stays.
    return dict(sorted(uses))


def _read_last_written(vault: Vault, files: list[IndexedFile], since: float) -> dict[str, float]:
    """Return when files were last written: by a commit after `since`, or, of `files`, by a hand edit."""
    times: dict[str, float] = {}
    uncommitted = {file.path for file in files}
    if vault.has_history:
        repository = Repository(vault.root)
        times.update(history.last_changes(repository, since))
        uncommitted = _find_uncommitted(repository, files)
    for path in uncommitted:
        times[path] = (vault.root / path).stat().st_mtime
    return times


def _find_uncommitted(repository: Repository, files: list[IndexedFile]) -> set[str]:
    """Return the paths of the files that were changed by hand since the last commit."""
    committed = repository.committed([file.path for file in files])
    changed = {file.path for file in files if file.revision != committed[file.path]}
    if not changed:
        return changed
    # The revision of a link differs too. Git can tell the two apart, but it reads every file to do so.
    return changed.intersection(repository.differing())
