"""Gives scratch notes to a context pack, and proposes those that keep being needed."""

from contextlib import suppress
from typing import TYPE_CHECKING

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning.scratch_notes import USEFUL_TIMES, ScratchNote, ScratchNotes
from vault_tools.services import queue
from vault_tools.services.queue import Proposed

if TYPE_CHECKING:
    from vault_tools.services.context_text import ContextPack


_GIVEN = 8
_SHARED_TERMS = 1 / 3


def keep_useful(session: Session) -> list[Proposed]:
    notes = ScratchNotes(session.vault, session.slug)
    useful = [note for note in notes.of(None) if note.is_worth_keeping]
    if not useful or queue.is_held(session):
        return []
    from vault_tools.services import new_entries
    from vault_tools.services.new_entries import compose_entry
    from vault_tools.vault.format.candidates import Proposal

    why = f"A scratch note that was needed again {USEFUL_TIMES} times."
    entries = [
        compose_entry(session, new_entries.NewEntry(source="scratch"), {"text": n.text}) for n in useful
    ]
    offers = [(e, Proposal("add", e.path, note=why)) for e in entries if not queue.is_known(session, e)]
    proposed = queue.offer(session, offers)
    notes.mark_proposed({note.id for note in useful})
    return proposed


def give_window(pack: "ContextPack", session: Session, conversation: str | None, sparing: int = 0) -> None:
    """Newest first, so that a small budget drops the oldest."""
    for note in reversed(ScratchNotes(session.vault, session.slug).of(conversation) if conversation else []):
        pack.say(_line(note), "Unreviewed notes from this conversation, newest first (not guidance)", sparing)


def give_week(
    pack: "ContextPack", session: Session, query: str, conversation: str | None, sparing: int = 0
) -> None:
    """The project's notes that bear on the query, or with no query the newest."""
    notes = ScratchNotes(session.vault, session.slug)
    chosen = notes.of(None)[::-1]
    if chosen and query.strip():
        chosen = _bearing_on(query, chosen)
    heading = "Unreviewed notes on this project, from the last week (not guidance)"
    given = {note.id for note in chosen[:_GIVEN] if pack.say(_line(note), heading, sparing)}
    if given and query.strip():
        # A read must answer in a sandbox that lets it write nothing.
        with suppress(OSError, VaultError):
            notes.mark_used(given, query, conversation)


def count(session: Session) -> int:
    return len(ScratchNotes(session.vault, session.slug).of(None))


def _bearing_on(query: str, notes: list[ScratchNote]) -> list[ScratchNote]:
    from vault_tools.search.analysis import count_terms
    from vault_tools.search.query import of_text

    asked = set(of_text(query).words)
    shared = {note.id: len(asked & count_terms(note.text).keys()) for note in notes}
    enough = max(1, min(2, _SHARED_TERMS * len(asked)))
    return sorted((note for note in notes if shared[note.id] >= enough), key=lambda note: -shared[note.id])


def _line(note: ScratchNote) -> str:
    return "- " + note.text.replace("\n", "\n  ")
