"""`memory checkpoint`: save a conversation's new turns, once."""

import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Conversation, Request
from vault_tools.core.results import Status, Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.learning import reflection_progress
from vault_tools.learning.cleaning import cleaned
from vault_tools.services import saved_conversations
from vault_tools.services.saved_conversations import due_lines
from vault_tools.text.display import counted
from vault_tools.vault import limits, naming
from vault_tools.vault.format import conversations, documents
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.revisions import NEW
from vault_tools.vault.writer import Change

_SHAPE = 'Pass a JSON list such as [{"role": "user", "text": "..."}, {"role": "assistant", "text": "..."}].'


@dataclass(frozen=True)
class Checkpointed(Written):
    """`added` counts this call's new turns, and `unreviewed` all since the conversation's last review."""

    conversation: str
    added: int
    unreviewed: int
    review_due: bool

    def blocks(self) -> Iterator[Block]:
        said = f"Saved {counted(self.added, 'turn')} in" if self.added else "Already there:"
        yield Line(f"{said} {self.path}", "green")
        yield from due_lines(self.review_due, self.unreviewed)


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Request[Checkpointed]):
    conversation: Conversation
    idempotency_key: Annotated[
        str, Arg("new for each batch of turns, and the same on a retry", "KEY", limit=500)
    ]
    turns: Annotated[
        str, Arg('the new turns, as [{"role": "user", "text": "..."}]', "JSON", limit=limits.FILE_BYTES // 8)
    ]
    title: Annotated[str | None, Arg("what the conversation is about", limit=500)] = None


def checkpoint(session: Session, request: Checkpoint) -> Checkpointed:
    slug, root = session.project(), session.vault.root
    turns, folder = (
        _turns(request.turns, session.vault.settings().mask),
        saved_conversations.conversation_folder(slug, request.conversation),
    )
    ending = f"-{saved_conversations.short_digest(request.idempotency_key)}.md"
    with session.writer.locked() as repository:
        parts = saved_conversations.part_paths(session, folder)
        status: Status = "active"
        if earlier := next((path for path in parts if path.endswith(ending)), None):
            entry, commit, status = documents.load(root, earlier), repository.head_id(), "duplicate"
            if conversations.turns_of(entry.text) != turns:
                message = f"This key was used for other turns, which are in {earlier}."
                raise VaultError("exists", message, "Pass a new --idempotency-key to save these as well.")
        else:
            number = (
                max((int(n) for path in parts for n in re.findall(r"/(\d{1,9})-[^/]*$", path)), default=0) + 1
            )
            title = request.title or next((t.text for t in turns if t.speaker == "user"), turns[0].text)[:80]
            fields = {
                "id": naming.new_id(),
                "source": session.caller.source,
                "conversation": request.conversation,
            }
            data = conversations.compose(
                cleaned(title, session.vault.settings().mask), turns, time.time(), fields
            ).encode()
            entry = documents.parse(f"{folder}/{number:05}{ending}", data)
            commit = session.write([Change(entry.path, NEW, data)], f"checkpoint: {entry.title}", [folder])
    saved = saved_conversations.read_parts(
        session, session.view(), folder, saved_conversations.part_paths(session, folder)
    )
    waiting = reflection_progress.load(session.vault, slug, folder).waiting(len(saved.turns))
    return Checkpointed(
        *(session.vault.workspace, entry.path, entry.revision, commit, entry.id, status, []),
        conversation=request.conversation,
        added=len(turns) * (status == "active"),
        unreviewed=waiting,
        review_due=waiting >= reflection_progress.DUE_TURNS,
    )


def _turns(typed: str, mask: tuple[str, ...]) -> list[Turn]:
    """As they will read back, so that a retry compares equal."""
    try:
        loaded = json.loads(typed)
    except (ValueError, RecursionError):
        raise UsageError("The turns are not JSON.", _SHAPE) from None
    turns = []
    for number, item in enumerate(loaded if isinstance(loaded, list) else [loaded], 1):
        fields = item if isinstance(item, dict) else {}
        speaker, text = fields.get("role") or fields.get("speaker"), fields.get("text", fields.get("content"))
        if not isinstance(speaker, str) or not isinstance(text, str):
            raise UsageError(f'Turn {number} has no "role" and "text".', _SHAPE)
        turns.append(Turn(speaker.lower(), cleaned(text, mask)))
    if not (turns := [turn for turn in turns if turn.text]):
        raise UsageError("There is no turn with any text.", _SHAPE)
    return conversations.turns_of("".join(map(conversations.written, turns)))
