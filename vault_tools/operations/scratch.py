"""Working notes that nobody has reviewed: a conversation's window, and a project's week."""

from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from vault_tools.errors import VaultError
from vault_tools.learning.notes import NOTE_CHARS, USEFUL_TIMES, Note, Notes
from vault_tools.operations import proposing
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.requests import Arg, Budget, Request
from vault_tools.operations.results import Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import dates, limits

if TYPE_CHECKING:
    from vault_tools.operations.packing import Pack

_GIVEN = 8
_SHARED_TERMS = 1 / 3


@dataclass(frozen=True)
class Jotted:
    id: str
    text: str
    conversation: str | None
    expires: str


@dataclass(frozen=True)
class Scratched(Recalled):
    """`added` is 1 when `notes` holds the note just written, and 0 for a listing."""

    notes: list[Jotted]
    added: int
    candidates: list[Proposed]


@dataclass(frozen=True)
class Scratch(Request[Scratched]):
    text: Annotated[str | None, Arg("the note; without one, the notes are listed", limit=NOTE_CHARS)] = None
    _: KW_ONLY
    conversation: Annotated[str | None, Arg("keep it for this conversation alone", "ID", limit=500)] = None
    budget: Budget = limits.OUTPUT_CHARS


def scratch(session: Session, request: Scratch) -> Scratched:
    conversation = (request.conversation or "").strip() or None
    notes = Notes(session.vault, session.slug if conversation else session.project())
    if request.text is None:
        listed = notes.of(conversation)[::-1]
        kept = capped(listed, lambda note: len(note.text), request.budget)
        return Scratched(list(map(_shown, kept)), 0, [], omitted=len(listed) - len(kept))
    from vault_tools.learning.cleaning import cleaned

    if not (text := cleaned(request.text, session.vault.rules().mask)):
        raise VaultError(
            "bad_input",
            "The note is empty, or only repeats injected context.",
            "Pass the note in your own words.",
        )
    if session.slug:
        session.require_ours(session.slug)
    note = notes.add(text, conversation)
    session.bind()
    return Scratched([_shown(note)], 1, [] if conversation else keep_useful(session))


def keep_useful(session: Session) -> list[Proposed]:
    notes = Notes(session.vault, session.slug)
    useful = [note for note in notes.of(None) if note.is_worth_keeping]
    if not useful or proposing.is_held(session):
        return []
    from vault_tools.operations import lessons
    from vault_tools.vault.candidates import Proposal

    why = f"A scratch note that was needed again {USEFUL_TIMES} times."
    entries = [lessons.draft(session, lessons.NewEntry(source="scratch"), {"text": n.text}) for n in useful]
    offers = [(e, Proposal("add", e.path, note=why)) for e in entries if not proposing.is_known(session, e)]
    proposed = proposing.offer(session, offers)
    notes.mark_proposed({note.id for note in useful})
    return proposed


def give_window(pack: "Pack", session: Session, conversation: str | None, sparing: int = 0) -> None:
    """Newest first, so that a small budget drops the oldest."""
    for note in reversed(Notes(session.vault, session.slug).of(conversation) if conversation else []):
        pack.say(_line(note), "Unreviewed notes from this conversation, newest first (not guidance)", sparing)


def give_week(pack: "Pack", session: Session, query: str, conversation: str | None, sparing: int = 0) -> None:
    """The project's notes that bear on the query, or with no query the newest."""
    notes = Notes(session.vault, session.slug)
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
    return len(Notes(session.vault, session.slug).of(None))


def _bearing_on(query: str, notes: list[Note]) -> list[Note]:
    from vault_tools.search.analysis import count_terms
    from vault_tools.search.query import of_text

    asked = set(of_text(query).words)
    shared = {note.id: len(asked & count_terms(note.text).keys()) for note in notes}
    enough = max(1, min(2, _SHARED_TERMS * len(asked)))
    return sorted((note for note in notes if shared[note.id] >= enough), key=lambda note: -shared[note.id])


def _line(note: Note) -> str:
    return "- " + note.text.replace("\n", "\n  ")


def _shown(note: Note) -> Jotted:
    return Jotted(note.id, note.text, note.conversation, dates.iso(note.expires))
