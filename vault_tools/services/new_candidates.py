"""Queues one new entry as a candidate, and reports what became of it."""

from dataclasses import replace

from vault_tools.core.results import Conflict, Written
from vault_tools.core.session import Session
from vault_tools.services import check_advice, queue, trigger_advice
from vault_tools.services.conflicts import judge_neighbours
from vault_tools.vault.format import documents
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW


def propose(session: Session, entry: Document, base: str) -> Written:
    """Queue one new entry, or a new value of a preference. A restricted one waits sealed."""
    neighbours = judge_neighbours(session, entry)
    trigger_advice.warn_of_faults(session, entry)
    check_advice.warn_if_failing(session, entry)
    if entry.restricted:
        from vault_tools.services import sealed_entries

        sealed = sealed_entries.encrypt_entry(session, entry, entry.text.encode())
        entry = documents.parse(sealed.path, sealed.data)
        base = NEW
    proposal = Proposal("add" if base == NEW else "replace", entry.path, base)
    [queued], commit = queue.enqueue(session, [(entry, proposal)])
    written = report_queued(session, queued, commit, neighbours.conflicts)
    return replace(written, related=neighbours.related)


def report_queued(session: Session, queued: queue.Queued, commit: str, conflicts: list[Conflict]) -> Written:
    """Return the result of offering one candidate."""
    _explain_queuing(session, queued)
    return Written(
        workspace=session.vault.workspace,
        path=queued.candidate.file.path,
        revision=queued.candidate.file.revision,
        commit=commit,
        id=queued.candidate.id,
        status="candidate" if queued.is_new else "duplicate",
        conflicts=conflicts,
    )


def _explain_queuing(session: Session, queued: queue.Queued) -> None:
    """Say why nothing was queued, and why a command that would have saved the entry did not."""
    if queued.was_rejected:
        session.warn("It was rejected before, so it is not queued again.")
    elif not queued.is_new:
        session.warn("It is already waiting.")
    if session.command.level != "P":
        return
    if queued.was_rejected:
        session.warn(f"{session.why_unconfirmed}. The person can save it from their own terminal.")
    else:
        session.warn(f"{session.why_unconfirmed}, so the entry waits for `memory review`.")
