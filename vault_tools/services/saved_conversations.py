"""Finds and reads the conversations that checkpoints and imports have saved."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.services import lookup
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout, naming, scan
from vault_tools.vault.format import conversations
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.visibility import View


class SavedConversation(NamedTuple):
    """`name` is the same however the conversation was named. `paths` has one path for each turn."""

    name: str
    turns: list[Turn]
    paths: list[str]
    is_internal: bool


def load_conversation(session: Session, name: str, view: View) -> SavedConversation:
    """A conversation of this project: by the id of its checkpoints, or by the path or id of one file."""
    folder = conversation_folder(session.project(), name)
    found = read_parts(session, view, folder, part_paths(session, folder))
    if not found.turns and (lookup.is_path(name) or session.index.lookup(view, ["conversations"], id=name)):
        path = lookup.locate(session, name, view).path
        found = read_parts(session, view, path, [path] * (layout.area_of(path) == "conversations"))
    if not found.turns:
        hint = "`memory checkpoint` saves turns, and `memory index --kind conversation` lists those saved."
        outbound = " that may leave this machine" * (view.purpose == "outbound")
        raise NotFoundError(f"The project {session.slug} has no conversation {name[:200]!r}{outbound}.", hint)
    return found


def read_parts(session: Session, view: View, name: str, parts: list[str]) -> SavedConversation:
    entries = list(load_visible(session, view, parts))
    said = [
        (turn._replace(text=conversations.without_injected(turn.text)), entry.path)
        for entry in entries
        for turn in conversations.turns_of(entry.text)
    ]
    is_internal = any(entry.access.confidentiality == "internal" for entry in entries)
    return SavedConversation(name, [turn for turn, _ in said], [path for _, path in said], is_internal)


def conversation_folder(slug: str, conversation: str) -> str:
    stem = naming.stem(conversation)
    return f"conversations/{slug}/{stem if stem == conversation else f'{stem}-{short_digest(conversation)}'}"


def part_paths(session: Session, folder: str) -> list[str]:
    return sorted(path for path, _ in scan.markdown(session.vault.root, folder))


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def due_lines(is_due: bool, unreviewed: int) -> Iterator[Block]:
    """Yield the reminder to reflect, if enough turns have gone by."""
    if is_due:
        yield Line(f"{unreviewed} turns are unreviewed, so `memory reflect prepare` is due.", "yellow")
