"""Turns a chat from any client into items: takes out our own context, and splits a long one."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from vault_tools.exchange.items import PART_CHARS, Found, Item, Skipped, name_part, split_text
from vault_tools.text.context_markers import without_injected
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault.format import conversations
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.secrets.detection import mask_secrets

# How much of a chat's id its origin shows.
SHOWN_ID_CHARS = 100

_OWN_TITLE_CHARS = 120
_MADE_TITLE_CHARS = 72
# How much of the first message stands in for a missing title. It is part of the chat's stored identity.
_OPENING_CHARS = 4000


class Chat(NamedTuple):
    """One conversation. `id` and `title` are empty if the client gave none."""

    client: str
    id: str
    title: str
    turns: Iterable[Turn]
    started: float | None
    revised: float | None


def to_items(chat: Chat, origin: str, file_date: float) -> Found:
    """Yield one item for each part of the chat. `file_date` dates a chat that has no time of its own."""
    turns = _clean_turns(chat.turns)
    if not turns:
        yield Skipped(origin, "It has no messages.")
        return
    opening = well_formed(chat.title.strip() or turns[0].text[:_OPENING_CHARS])
    # Masked before it is shortened: half a secret would no longer be recognised.
    title = one_line(mask_secrets(opening), _OWN_TITLE_CHARS if chat.title else _MADE_TITLE_CHARS)
    chat_id = chat.id or revision_of(ascii((chat.started, opening)).encode())
    for number, part in enumerate(_split_turns(turns), 1):
        name = name_part(title, number)
        yield Item(
            area="conversations",
            folders=(chat.client,),
            name=name,
            text=conversations.compose(name, part, chat.started, {"source": chat.client}),
            identity=f"{chat.client} {chat_id} {number}",
            origin=name_part(origin, number),
            date=chat.started or file_date,
            revised=chat.revised or 0,
        )


def _clean_turns(turns: Iterable[Turn]) -> list[Turn]:
    """Take out injected memory, drop turns that are then empty, and join those of one speaker in a row."""
    said = []
    for turn in turns:
        text = without_injected(turn.text).strip()
        if text:
            said.append(Turn(turn.speaker, text))
    return [
        Turn(speaker, "\n\n".join(turn.text for turn in in_a_row))
        for speaker, in_a_row in groupby(said, key=lambda turn: turn.speaker)
    ]


def _split_turns(turns: list[Turn]) -> list[list[Turn]]:
    """Group the turns into parts that each fit a file of the vault."""
    parts: list[list[Turn]] = [[]]
    room = PART_CHARS
    for turn in turns:
        for piece in split_text(turn.text):
            size = len(piece) + len(turn.speaker)
            if size > room and parts[-1]:
                parts.append([])
                room = PART_CHARS
            parts[-1].append(Turn(turn.speaker, piece))
            room -= size
    return parts
