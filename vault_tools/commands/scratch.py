"""`memory scratch`: keep or list working notes that nobody has reviewed."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.learning.scratch_notes import NOTE_CHARS, ScratchNote, ScratchNotes
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.scratch import keep_useful
from vault_tools.text import dates
from vault_tools.vault import limits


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
class Scratch(Request[Scratched]):
    text: Annotated[str | None, Arg("the note; without one, the notes are listed", limit=NOTE_CHARS)] = None
    _: KW_ONLY
    conversation: Annotated[str | None, Arg("keep it for this conversation alone", "ID", limit=500)] = None
    budget: Budget = limits.OUTPUT_CHARS


def scratch(session: Session, request: Scratch) -> Scratched:
    conversation = (request.conversation or "").strip() or None
    notes = ScratchNotes(session.vault, session.slug if conversation else session.project())
    if request.text is None:
        listed = notes.of(conversation)[::-1]
        kept = capped(listed, lambda note: len(note.text), request.budget)
        return Scratched(list(map(_shown, kept)), 0, [], omitted=len(listed) - len(kept))
    from vault_tools.learning.cleaning import cleaned

    if not (text := cleaned(request.text, session.vault.settings().mask)):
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


def _shown(note: ScratchNote) -> Jotted:
    return Jotted(note.id, note.text, note.conversation, dates.iso(note.expires))
