"""Saves a conversation's turns as it goes. Each batch is one file, which its key names."""

import hashlib
import json
import re
import time
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.learning import progress
from vault_tools.learning.cleaning import cleaned
from vault_tools.operations import locating, reading
from vault_tools.operations.proposing import Conversation
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Result, Status, Written
from vault_tools.operations.session import Session
from vault_tools.vault import conversations, documents, layout, limits, naming, scan
from vault_tools.vault.conversations import Turn
from vault_tools.vault.text import NEW
from vault_tools.vault.visibility import View
from vault_tools.vault.writer import Change

_SHAPE = 'Pass a JSON list such as [{"role": "user", "text": "..."}, {"role": "assistant", "text": "..."}].'


@dataclass(frozen=True)
class Checkpointed(Written):
    """`added` counts this call's new turns, and `unreviewed` all since the conversation's last review."""

    conversation: str
    added: int
    unreviewed: int
    review_due: bool


@dataclass(frozen=True)
class Tally(Result):
    conversation: str
    unreviewed: int
    review_due: bool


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


@dataclass(frozen=True, kw_only=True)
class Count(Request[Tally]):
    conversation: Conversation
    count: Annotated[int, Arg("how many turns have passed since the last call", "N")] = 1


class Saved(NamedTuple):
    """`name` is the same however the conversation was named. `paths` has one path for each turn."""

    name: str
    turns: list[Turn]
    paths: list[str]
    is_internal: bool


def checkpoint(session: Session, request: Checkpoint) -> Checkpointed:
    slug, root = session.project(), session.vault.root
    turns, folder = _turns(request.turns, session.vault.rules().mask), _folder(slug, request.conversation)
    ending = f"-{_digest(request.idempotency_key)}.md"
    with session.writer.locked() as repository:
        parts = _parts(session, folder)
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
                cleaned(title, session.vault.rules().mask), turns, time.time(), fields
            ).encode()
            entry = documents.parse(f"{folder}/{number:05}{ending}", data)
            commit = session.write([Change(entry.path, NEW, data)], f"checkpoint: {entry.title}", [folder])
    saved = _read(session, session.view(), folder, _parts(session, folder))
    waiting = progress.of(session.vault, slug, folder).waiting(len(saved.turns))
    return Checkpointed(
        *(session.vault.workspace, entry.path, entry.revision, commit, entry.id, status, []),
        conversation=request.conversation,
        added=len(turns) * (status == "active"),
        unreviewed=waiting,
        review_due=waiting >= progress.DUE_TURNS,
    )


def count(session: Session, request: Count) -> Tally:
    slug = session.project()
    folder = _folder(slug, request.conversation)
    now = progress.update(
        session.vault, slug, folder, lambda p: p._replace(counted=p.counted + request.count)
    )
    waiting = now.waiting(len(_read(session, session.view(), folder, _parts(session, folder)).turns))
    return Tally(request.conversation, waiting, waiting >= progress.DUE_TURNS)


def saved_as(session: Session, name: str, view: View) -> Saved:
    """A conversation of this project: by the id of its checkpoints, or by the path or id of one file."""
    folder = _folder(session.project(), name)
    found = _read(session, view, folder, _parts(session, folder))
    if not found.turns and (
        locating.is_path(name) or session.library.lookup(view, ["conversations"], id=name)
    ):
        path = locating.locate(session, name, view).path
        found = _read(session, view, path, [path] * (layout.area_of(path) == "conversations"))
    if not found.turns:
        hint = "`memory checkpoint` saves turns, and `memory index --kind conversation` lists those saved."
        outbound = " that may leave this machine" * (view.purpose == "outbound")
        raise NotFoundError(f"The project {session.slug} has no conversation {name[:200]!r}{outbound}.", hint)
    return found


def _read(session: Session, view: View, name: str, parts: list[str]) -> Saved:
    entries = list(reading.loaded(session, view, parts))
    said = [
        (turn._replace(text=conversations.without_injected(turn.text)), entry.path)
        for entry in entries
        for turn in conversations.turns_of(entry.text)
    ]
    is_internal = any(entry.standing.confidentiality == "internal" for entry in entries)
    return Saved(name, [turn for turn, _ in said], [path for _, path in said], is_internal)


def _folder(slug: str, conversation: str) -> str:
    stem = naming.stem(conversation)
    return f"conversations/{slug}/{stem if stem == conversation else f'{stem}-{_digest(conversation)}'}"


def _parts(session: Session, folder: str) -> list[str]:
    return sorted(path for path, _ in scan.markdown(session.vault.root, folder))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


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
