"""`memory checkpoint`: save a conversation's new turns, once."""

import json
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Conversation, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.learning import reflection_progress
from vault_tools.learning.cleaning import clean_text
from vault_tools.services import saved_conversations
from vault_tools.text.display import counted
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits, naming
from vault_tools.vault.change import Change
from vault_tools.vault.format import conversations, documents
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW

# A key or a title is one short line.
_LINE_CHARS = 500
# A character takes up to four bytes, and masking and headings add more, yet the file must stay readable.
_TURNS_CHARS = limits.FILE_BYTES // 8
# How much of the first turn serves as the title, where none is given.
_DEFAULT_TITLE_CHARS = 80
# A checkpoint's file is named NUMBER-DIGEST.md.
_NUMBER_IN_PATH = re.compile(r"/(\d{1,9})-[^/]*$")

_TURNS_HINT = (
    'Pass a JSON list such as [{"role": "user", "text": "..."}, {"role": "assistant", "text": "..."}].'
)


@dataclass(frozen=True)
class Checkpointed(Written):
    """A saved checkpoint.

    `added` counts this call's new turns, and `unreviewed` all since the conversation's last reflection.
    """

    conversation: str
    added: int
    unreviewed: int
    review_due: bool

    def blocks(self) -> Iterator[Block]:
        if self.added:
            yield Line(f"Saved {counted(self.added, 'turn')} in {self.path}", "green")
        else:
            yield Line(f"Already there: {self.path}", "green")
        yield from saved_conversations.reminder_lines(self.review_due, self.unreviewed)


@dataclass(frozen=True, kw_only=True)
class Checkpoint(Request[Checkpointed]):
    """A batch of a conversation's turns."""

    conversation: Conversation
    idempotency_key: Annotated[
        str, Arg("new for each batch of turns, and the same on a retry", "KEY", limit=_LINE_CHARS)
    ]
    turns: Annotated[
        str,
        Arg('the new turns, as [{"role": "user", "text": "..."}]', "JSON", limit=_TURNS_CHARS, is_json=True),
    ]
    title: Annotated[str | None, Arg("what the conversation is about", limit=_LINE_CHARS)] = None


def checkpoint(session: Session, request: Checkpoint) -> Checkpointed:
    """Save the turns as the conversation's next file, unless this key has saved them already."""
    slug = session.project()
    turns = _parse_turns(request.turns, session.vault.settings().mask)
    folder = saved_conversations.checkpoint_folder(slug, request.conversation)
    ending = f"-{saved_conversations.short_digest(request.idempotency_key)}.md"
    with session.writer.locked() as repository:
        existing = saved_conversations.list_checkpoints(session, folder)
        earlier = next((path for path in existing if path.endswith(ending)), None)
        if earlier:
            entry = documents.load(session.vault.root, earlier)
            _require_same_turns(entry, turns)
            commit = repository.head_id()
        else:
            data = _compose_file(session, request, turns)
            entry = documents.parse(f"{folder}/{_next_number(existing):05}{ending}", data)
            commit = session.write([Change(entry.path, NEW, data)], f"checkpoint: {entry.title}", [folder])

    saved = saved_conversations.read_checkpoints(session, session.view(), folder)
    unreviewed = reflection_progress.load(session.vault, slug, folder).count_waiting(len(saved.turns))
    return Checkpointed(
        workspace=session.vault.workspace,
        path=entry.path,
        revision=entry.revision,
        commit=commit,
        id=entry.id,
        status="duplicate" if earlier else "active",
        conflicts=[],
        conversation=request.conversation,
        added=0 if earlier else len(turns),
        unreviewed=unreviewed,
        review_due=unreviewed >= reflection_progress.DUE_TURNS,
    )


def _parse_turns(typed: str, mask: Collection[str]) -> list[Turn]:
    """Return the cleaned turns as they will read back from the file, so that a retry compares equal."""
    try:
        loaded = json.loads(typed)
    except (ValueError, RecursionError):
        raise UsageError("The turns are not JSON.", _TURNS_HINT) from None
    items = loaded if isinstance(loaded, list) else [loaded]
    turns = [_parse_turn(item, number, mask) for number, item in enumerate(items, 1)]
    written = [conversations.format_turn(turn) for turn in turns if turn.text]
    if not written:
        raise UsageError("There is no turn with any text.", _TURNS_HINT)
    return conversations.turns_of("".join(written))


def _parse_turn(item: object, number: int, mask: Collection[str]) -> Turn:
    if isinstance(item, dict):
        speaker = item.get("role") or item.get("speaker")
        text = item.get("text", item.get("content"))
        if isinstance(speaker, str) and isinstance(text, str):
            return Turn(speaker=speaker.lower(), text=clean_text(text, mask))
    raise UsageError(f'Turn {number} has no "role" and "text".', _TURNS_HINT)


def _require_same_turns(earlier: Document, turns: list[Turn]) -> None:
    """Refuse a key that is used again for other turns, which would otherwise be lost."""
    if conversations.turns_of(earlier.text) != turns:
        raise VaultError(
            "exists",
            f"This key was used for other turns, which are in {earlier.path}.",
            phrase("Pass a new {--idempotency-key} to save these as well."),
        )


def _next_number(existing: list[str]) -> int:
    numbers = [int(number) for path in existing for number in _NUMBER_IN_PATH.findall(path)]
    return max(numbers, default=0) + 1


def _compose_file(session: Session, request: Checkpoint, turns: list[Turn]) -> bytes:
    opening = next((turn for turn in turns if turn.speaker == "user"), turns[0])
    title = clean_text(request.title or opening.text[:_DEFAULT_TITLE_CHARS], session.vault.settings().mask)
    fields = {"id": naming.new_id(), "source": session.caller.source, "conversation": request.conversation}
    return conversations.compose(title, turns, time.time(), fields).encode()
