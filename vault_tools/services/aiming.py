"""Proposes new triggers and aliases for an entry that is already in the vault."""

from vault_tools.core.fields import Fields
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.services import lookup, new_candidates, new_entries, queue, trigger_advice
from vault_tools.services.inbox import waiting_candidates
from vault_tools.vault import layout
from vault_tools.vault.format import aims, documents, editing
from vault_tools.vault.format.aims import Aim
from vault_tools.vault.format.candidates import AIM, Candidate
from vault_tools.vault.format.documents import Document

# All such proposals are one batch, so that a person can accept many with one command.
BATCH = "aim"


def propose_aim(session: Session, target: str, given: Fields) -> Written:
    """Queue the change. It takes the place of one that waits for that entry, and keeps the other field."""
    # Looked for before the lock too, since taking the lock creates a vault.
    _locate(session, target)
    with session.writer.locked() as repository:
        entry = _locate(session, target)
        earlier = _find_waiting(session, entry)
        aim = _combine_aims(entry, earlier, given)
        if aim == aims.aim_of(entry):
            return new_entries.report_duplicate(session, entry, repository.head_id())
        aimed = documents.parse(entry.path, aims.applied(entry, aim).encode())
        trigger_advice.warn_of_faults(session, aimed)
        source = given.source or session.caller.source
        note = trigger_advice.describe_losses(entry, aimed)
        offer = aims.offer(entry, aim, source=source, note=note, batch=BATCH)
        outdated = [] if queue.was_rejected(session, offer) else earlier
        [queued], commit = queue.enqueue(session, [offer], outdated)
    if queued.is_new and outdated:
        session.warn("It takes the place of the earlier proposal for this entry.")
    written = new_candidates.report_queued(session, queued, commit, conflicts=[])
    if not queued.was_rejected:
        session.warn(f"The person accepts all such proposals with `memory review accept --batch {BATCH}`.")
    return written


def _locate(session: Session, target: str) -> Document:
    """Return the entry that `target` names, if it is a whole file of guidance that may be shown."""
    found = lookup.locate(session, target, session.lenient_view())
    if layout.is_team(found.path):
        hint = "Add `when` and `aliases` to the file in the project's repository."
        raise VaultError("bad_path", f"{found.path} is the team's, so no proposal can change it.", hint)
    if not layout.is_guidance(found.path):
        hint = "Name a lesson, fact, preference or procedure. `memory move` makes an imported note guidance."
        raise VaultError("bad_path", f"{found.path} is not guidance, so it cannot fire.", hint)
    if found.section:
        hint = "Leave out the section to aim the whole file, or first `memory move` the section."
        raise UsageError(f"Triggers and aliases would apply to all of {found.path}.", hint)
    return found.document


def _find_waiting(session: Session, entry: Document) -> list[Candidate]:
    """Return the proposals for this entry that wait, and that nobody has reworded."""
    return [
        candidate
        for candidate in waiting_candidates(session)
        if candidate.proposal.action == AIM
        and candidate.proposal.target == entry.path
        and candidate.is_as_proposed
    ]


def _combine_aims(entry: Document, earlier: list[Candidate], given: Fields) -> Aim:
    """Return the given fields, on top of what already waits for this revision of the entry."""
    current = [candidate.file for candidate in earlier if candidate.proposal.base == entry.revision]
    start = current[-1] if current else entry
    text = editing.with_fields(start.text, given.front_matter())
    return aims.aim_of(documents.parse(entry.path, text.encode()))
