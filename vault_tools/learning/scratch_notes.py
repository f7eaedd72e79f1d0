"""Scratch notes: a window for one conversation, and a week's notes for a project."""

import hashlib
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vault_tools.local.ledger import Ledger
from vault_tools.vault import naming, pending_erasure
from vault_tools.vault.vault import Vault

NOTE_CHARS = 2_000
WINDOW_NOTES, WINDOW_CHARS, WINDOW_DAYS = 20, 4_000, 2
PROJECT_NOTES, PROJECT_DAYS = 200, 7
USEFUL_TIMES = 3


class ScratchNote(NamedTuple):
    """With no `conversation` it is the project's. `uses` marks each occasion on which it was needed."""

    id: str
    slug: str | None
    conversation: str | None
    text: str
    time: float
    uses: Sequence[str] = ()
    proposed: bool = False

    @property
    def expires(self) -> float:
        return self.time + 86_400 * (WINDOW_DAYS if self.conversation else PROJECT_DAYS)

    @property
    def is_worth_keeping(self) -> bool:
        return not self.conversation and not self.proposed and len(self.uses) >= USEFUL_TIMES

    def used(self, occasion: str) -> "ScratchNote":
        return self._replace(uses=sorted({*self.uses, occasion})[:USEFUL_TIMES])


class ScratchNotes:
    """One project's notes."""

    def __init__(self, vault: Vault, slug: str | None) -> None:
        self._ledger, self._slug = Ledger(vault, "scratch", ScratchNote), slug
        self._root = vault.root

    def of(self, conversation: str | None) -> list[ScratchNote]:
        """Oldest first. A conversation keeps its window when it moves to another folder of the workspace."""
        now, notes = time.time(), [] if pending_erasure.find(self._root) else self._ledger.read()
        return [note for note in notes if self._is_of(note, conversation) and note.expires > now]

    def add(self, text: str, conversation: str | None) -> ScratchNote:
        """Writing a note again renews it, and shows that it was needed again."""
        note = ScratchNote(naming.new_id(), self._slug, conversation, text, time.time())
        with self._ledger.editing() as notes:
            notes[:] = [other for other in notes if other.expires > note.time]
            own = [other for other in notes if self._is_of(other, conversation)]
            if same := next((other for other in own if _plain(other.text) == _plain(text)), None):
                note = same._replace(time=note.time).used(naming.new_id())
            kept = [*(other for other in own if other is not same), note]
            kept = kept[-(WINDOW_NOTES if conversation else PROJECT_NOTES) :]
            while conversation and sum(len(other.text) for other in kept) > WINDOW_CHARS:
                del kept[0]
            notes[:] = [*(other for other in notes if not self._is_of(other, conversation)), *kept]
        return note

    def mark_used(self, ids: Collection[str], query: str, conversation: str | None) -> None:
        """The same query, in the same conversation and hour, is one occasion."""
        asked = f"{_plain(query)} {conversation} {time.time() // 3600}"
        occasion = hashlib.sha256(asked.encode()).hexdigest()[:4]
        with self._ledger.editing() as notes:
            notes[:] = [note.used(occasion) if note.id in ids else note for note in notes]

    def mark_proposed(self, ids: Collection[str]) -> None:
        with self._ledger.editing() as notes:
            now = time.time()
            notes[:] = [n._replace(proposed=n.proposed or n.id in ids) for n in notes if n.expires > now]

    def _is_of(self, note: ScratchNote, conversation: str | None) -> bool:
        return note.conversation == conversation and bool(conversation or note.slug == self._slug)


def slugs(vault: Vault) -> set[str]:
    """The projects that have notes."""
    now = time.time()
    return {
        note.slug for note in Ledger(vault, "scratch", ScratchNote).read() if note.slug and note.expires > now
    }


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
