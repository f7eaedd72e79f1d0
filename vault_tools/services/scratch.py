"""Adds scratch notes to a context pack, and proposes those that keep being needed."""

from contextlib import suppress
from typing import TYPE_CHECKING

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning.scratch_notes import USEFUL_TIMES, ScratchNote, ScratchNotes
from vault_tools.services import queue
from vault_tools.services.queue import Proposed

if TYPE_CHECKING:
    from vault_tools.services.context_text import ContextPack


# Nobody has reviewed these notes, so they get only a small part of a context pack.
_MAX_PROJECT_NOTES = 8
# A note bears on a query if it has this share of the query's terms. Two terms are always enough.
_SHARE_OF_TERMS = 1 / 3
_ENOUGH_TERMS = 2

_CONVERSATION_HEADING = "Unreviewed notes from this conversation, newest first (not guidance)"
_PROJECT_HEADING = "Unreviewed notes on this project, from the last week (not guidance)"


def propose_useful_notes(session: Session) -> list[Proposed]:
    """Propose the project's notes that were needed often enough, each only once."""
    notes = ScratchNotes(session.vault, session.slug)
    useful = [note for note in notes.of(None) if note.is_worth_keeping]
    if not useful or queue.is_held(session):
        return []

    from vault_tools.services import new_entries
    from vault_tools.vault.format.candidates import Proposal

    fields = new_entries.NewEntry(source="scratch")
    why = f"A scratch note that was needed again {USEFUL_TIMES} times."
    offers = []
    for note in useful:
        entry = new_entries.compose_entry(session, fields, {"text": note.text})
        if not queue.is_known(session, entry):
            offers.append((entry, Proposal(action="add", target=entry.path, note=why)))
    proposed = queue.offer(session, offers)
    notes.mark_proposed({note.id for note in useful})
    return proposed


def add_conversation_notes(pack: "ContextPack", session: Session, conversation: str | None) -> None:
    """Add a conversation's notes, newest first, so that a small budget drops the oldest."""
    if not conversation:
        return
    for note in reversed(ScratchNotes(session.vault, session.slug).of(conversation)):
        pack.add_text(_as_list_item(note), _CONVERSATION_HEADING)


def add_project_notes(pack: "ContextPack", session: Session, query: str, conversation: str | None) -> None:
    """Add the project's notes that bear on the query and count them as used, or with no query the newest."""
    notes = ScratchNotes(session.vault, session.slug)
    chosen = list(reversed(notes.of(None)))
    has_query = bool(query.strip())
    if chosen and has_query:
        chosen = _select_relevant(chosen, query)
    added = set()
    for note in chosen[:_MAX_PROJECT_NOTES]:
        if pack.add_text(_as_list_item(note), _PROJECT_HEADING):
            added.add(note.id)
    if added and has_query:
        # A read must answer in a sandbox that lets it write nothing.
        with suppress(OSError, VaultError):
            notes.mark_used(added, query, conversation)


def count_project_notes(session: Session) -> int:
    """Return how many notes the project has."""
    return len(ScratchNotes(session.vault, session.slug).of(None))


def _select_relevant(notes: list[ScratchNote], query: str) -> list[ScratchNote]:
    """Return the notes that share enough terms with the query, those with the most first."""
    from vault_tools.search.analysis import count_terms
    from vault_tools.search.query import parse_text

    query_terms = set(parse_text(query).words)
    shared = {note.id: len(query_terms & count_terms(note.text).keys()) for note in notes}
    needed = max(1, min(_ENOUGH_TERMS, _SHARE_OF_TERMS * len(query_terms)))
    relevant = [note for note in notes if shared[note.id] >= needed]
    return sorted(relevant, key=lambda note: -shared[note.id])


def _as_list_item(note: ScratchNote) -> str:
    return "- " + note.text.replace("\n", "\n  ")
