"""Finds and reads the conversations that checkpoints and imports have saved."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError
from vault_tools.services import lookup
from vault_tools.services.loading import load_visible
from vault_tools.text.context_markers import without_injected
from vault_tools.vault import layout, naming, scan
from vault_tools.vault.format import conversations
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.visibility import View

# This length is part of stored paths, so changing it would hide earlier checkpoints.
_DIGEST_CHARS = 12


class SavedConversation(NamedTuple):
    """A conversation's turns, and in `paths` the file of each turn.

    `name` is its folder or its only file, and so is the same however the caller named it.
    """

    name: str
    turns: list[Turn]
    paths: list[str]
    is_internal: bool


def load_conversation(session: Session, name: str, view: View) -> SavedConversation:
    """Return a conversation of this project, by its checkpoints' id or by the path or id of one file."""
    saved = read_checkpoints(session, view, checkpoint_folder(session.project(), name))
    if not saved.turns and _names_a_file(session, name, view):
        path = lookup.locate(session, name, view).path
        if layout.area_of(path) == "conversations":
            saved = _read_files(session, view, path, [path])
    if saved.turns:
        return saved
    message = f"The project {session.slug} has no conversation {name[:ECHOED_CHARS]!r}"
    if view.purpose == "outbound":
        message += " that may leave this machine"
    raise NotFoundError(
        f"{message}.",
        "`memory checkpoint` saves turns, and `memory index --kind conversation` lists those saved.",
    )


def read_checkpoints(session: Session, view: View, folder: str) -> SavedConversation:
    """Return the conversation in a folder of checkpoints. It has no turns if none was saved."""
    return _read_files(session, view, folder, list_checkpoints(session, folder))


def list_checkpoints(session: Session, folder: str) -> list[str]:
    """Return the paths of a conversation's checkpoints, oldest first."""
    return sorted(path for path, _ in scan.markdown(session.vault.root, folder))


def checkpoint_folder(slug: str, conversation: str) -> str:
    """Return the folder of a conversation. An id that is no plain file name gets a digest to stay unique."""
    name = naming.stem(conversation)
    if name != conversation:
        name += f"-{short_digest(conversation)}"
    return f"conversations/{slug}/{name}"


def short_digest(text: str) -> str:
    """Return the digest that stands for a caller's id or key in a path."""
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_CHARS]


def reminder_lines(is_due: bool, unreviewed: int) -> Iterator[Block]:
    """Yield the reminder to reflect, if enough turns have gone by."""
    if is_due:
        yield Line(f"{unreviewed} turns are unreviewed, so `memory reflect prepare` is due.", "yellow")


def _names_a_file(session: Session, name: str, view: View) -> bool:
    return lookup.is_path(name) or bool(session.index.lookup(view, ["conversations"], id=name))


def _read_files(session: Session, view: View, name: str, files: list[str]) -> SavedConversation:
    """Return the turns of the files in view, without the context that we injected into them."""
    entries = list(load_visible(session, view, files))
    turns = []
    paths = []
    for entry in entries:
        for turn in conversations.turns_of(entry.text):
            turns.append(turn._replace(text=without_injected(turn.text)))
            paths.append(entry.path)
    is_internal = any(entry.access.confidentiality == "internal" for entry in entries)
    return SavedConversation(name=name, turns=turns, paths=paths, is_internal=is_internal)
