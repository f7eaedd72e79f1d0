"""Scratch notes: a window for one conversation, and a week's notes for a project."""

import hashlib
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tools.local import stores
from vault_tools.text import dates
from vault_tools.vault import naming, pending_erasure
from vault_tools.vault.vault import Vault

NOTE_CHARS = 2_000
# A conversation's window goes into its context pack, so it is small.
WINDOW_NOTES = 20
WINDOW_CHARS = 4_000
WINDOW_DAYS = 2
PROJECT_NOTES = 200
PROJECT_DAYS = 7
# A project's note that was needed on this many occasions is proposed as an entry.
USEFUL_TIMES = 3

# Enough to tell a few occasions apart, and too little to confirm a guess at the query.
_OCCASION_CHARS = 4


class ScratchNote(NamedTuple):
    """A note. With no `conversation` it is the project's. `uses` marks each occasion that needed it.

    The names of the fields are stored.
    """

    id: str
    slug: str | None
    conversation: str | None
    text: str
    time: float
    uses: Sequence[str] = ()
    proposed: bool = False

    @property
    def expires(self) -> float:
        """The time at which it is dropped."""
        days = WINDOW_DAYS if self.conversation else PROJECT_DAYS
        return self.time + days * dates.DAY

    @property
    def is_worth_keeping(self) -> bool:
        """Whether it should now be proposed as an entry."""
        return not self.conversation and not self.proposed and len(self.uses) >= USEFUL_TIMES

    def with_use(self, occasion: str) -> "ScratchNote":
        """Return the note with one more occasion on which it was needed."""
        return self._replace(uses=sorted({*self.uses, occasion})[:USEFUL_TIMES])


class ScratchNotes:
    """One project's notes."""

    def __init__(self, vault: Vault, slug: str | None) -> None:
        self._ledger = stores.SCRATCH_NOTES.open(vault, ScratchNote)
        self._slug = slug
        self._root = vault.root

    def of(self, conversation: str | None) -> list[ScratchNote]:
        """Return a conversation's notes, or with None the project's, oldest first.

        There are none while an erasure is unfinished, since they may quote what it takes.
        """
        if pending_erasure.find(self._root):
            return []
        return [note for note in _unexpired(self._ledger.read()) if self._belongs(note, conversation)]

    def add(self, text: str, conversation: str | None) -> ScratchNote:
        """Save a note and return it. Writing a note again renews it, and shows that it was needed again."""
        now = time.time()
        with self._ledger.editing() as notes:
            live = _unexpired(notes)
            own = [note for note in live if self._belongs(note, conversation)]
            others = [note for note in live if not self._belongs(note, conversation)]
            same = next((note for note in own if _normalize(note.text) == _normalize(text)), None)
            if same:
                own.remove(same)
                added = same._replace(time=now).with_use(naming.new_id())
            else:
                added = ScratchNote(
                    id=naming.new_id(), slug=self._slug, conversation=conversation, text=text, time=now
                )
            notes[:] = others + _keep_newest([*own, added], conversation)
        return added

    def mark_used(self, ids: Collection[str], query: str, conversation: str | None) -> None:
        """Record that these notes answered a query. One query, conversation and hour is one occasion."""
        asked = f"{_normalize(query)} {conversation} {time.time() // dates.HOUR}"
        occasion = hashlib.sha256(asked.encode()).hexdigest()[:_OCCASION_CHARS]
        with self._ledger.editing() as notes:
            notes[:] = [note.with_use(occasion) if note.id in ids else note for note in notes]

    def mark_proposed(self, ids: Collection[str]) -> None:
        """Record that these notes have been proposed as entries, and drop the expired ones."""
        with self._ledger.editing() as notes:
            notes[:] = [note._replace(proposed=note.proposed or note.id in ids) for note in _unexpired(notes)]

    def _belongs(self, note: ScratchNote, conversation: str | None) -> bool:
        if note.conversation != conversation:
            return False
        # A conversation keeps its window when it moves to another folder of the workspace.
        return bool(conversation) or note.slug == self._slug


def slugs(vault: Vault) -> set[str]:
    """Return the projects that have notes."""
    notes = stores.SCRATCH_NOTES.open(vault, ScratchNote).read()
    return {note.slug for note in _unexpired(notes) if note.slug}


def _unexpired(notes: list[ScratchNote]) -> list[ScratchNote]:
    now = time.time()
    return [note for note in notes if note.expires > now]


def _keep_newest(notes: list[ScratchNote], conversation: str | None) -> list[ScratchNote]:
    if not conversation:
        return notes[-PROJECT_NOTES:]
    window = notes[-WINDOW_NOTES:]
    # Masking can make one note longer than the window. The newest is kept all the same.
    while len(window) > 1 and sum(len(note.text) for note in window) > WINDOW_CHARS:
        del window[0]
    return window


def _normalize(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
