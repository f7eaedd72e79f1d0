"""`memory scratch`: keep or list working notes that nobody has reviewed."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import CONVERSATION_ID_CHARS, Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning.scratch_notes import NOTE_CHARS, ScratchNote, ScratchNotes
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.scratch import propose_useful_notes
from vault_tools.text import dates
from vault_tools.vault import limits


@dataclass(frozen=True)
class ShownNote:
    """A scratch note, as a caller sees it. With no `conversation` it is the project's."""

    id: str
    text: str
    conversation: str | None
    expires: str


@dataclass(frozen=True)
class ShownNotes(Recalled):
    """Scratch notes. `added` is 1 when `notes` holds the note just written, and 0 for a listing."""

    notes: list[ShownNote]
    added: int
    candidates: list[Proposed]

    def blocks(self) -> Iterator[Block]:
        for note in self.notes:
            if self.added:
                owner = "this conversation" if note.conversation else "the project"
                yield Line(f"Noted for {owner}, until {note.expires}.")
            else:
                yield Quote(note.id, ("unreviewed", f"until {note.expires}"), note.text)
        if not self.notes:
            yield Line("There are no notes.")
        yield from proposed_lines(self.candidates)


@dataclass(frozen=True)
class Scratch(Request[ShownNotes]):
    """A note to keep, or none to list them."""

    text: Annotated[
        str | None, Arg("the note; without one, the notes are listed", limit=NOTE_CHARS, is_prose=True)
    ] = None
    _: KW_ONLY
    conversation: Annotated[
        str | None, Arg("keep it for this conversation alone", "ID", limit=CONVERSATION_ID_CHARS)
    ] = None
    budget: Budget = limits.OUTPUT_CHARS


def scratch(session: Session, request: Scratch) -> ShownNotes:
    """Keep a note for the project or for one conversation, or list those notes."""
    conversation = (request.conversation or "").strip() or None
    # A conversation's notes need no project.
    slug = session.slug if conversation else session.project()
    notes = ScratchNotes(session.vault, slug)
    if request.text is None:
        return _list_notes(notes, conversation, request.budget)
    return _add_note(session, notes, conversation, request.text)


def _list_notes(notes: ScratchNotes, conversation: str | None, budget: int) -> ShownNotes:
    """Return the newest notes that fit the budget."""
    oldest_first = notes.of(conversation)
    kept = capped(reversed(oldest_first), lambda note: len(note.text), budget)
    return ShownNotes(
        notes=[_to_shown(note) for note in kept],
        added=0,
        candidates=[],
        omitted=len(oldest_first) - len(kept),
    )


def _add_note(session: Session, notes: ScratchNotes, conversation: str | None, typed: str) -> ShownNotes:
    from vault_tools.learning.cleaning import clean_text

    text = clean_text(typed, session.vault.settings().mask)
    if not text:
        raise VaultError(
            "bad_input",
            "The note is empty, or only repeats injected context.",
            "Pass the note in your own words.",
        )
    if session.slug:
        session.require_ours(session.slug)
    note = notes.add(text, conversation)
    session.bind()
    proposed = [] if conversation else propose_useful_notes(session)
    return ShownNotes(notes=[_to_shown(note)], added=1, candidates=proposed)


def _to_shown(note: ScratchNote) -> ShownNote:
    return ShownNote(
        id=note.id, text=note.text, conversation=note.conversation, expires=dates.iso(note.expires)
    )
