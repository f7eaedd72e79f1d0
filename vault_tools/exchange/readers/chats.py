"""What all chats share on their way in: our own context is taken out, and a long one is split."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from vault_tools.exchange.items import PART_CHARS, Found, Item, Skipped, pieces
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault.format import conversations
from vault_tools.vault.format.conversations import Turn
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.secrets.detection import mask_secrets


class Chat(NamedTuple):
    client: str
    id: str
    title: str
    turns: Iterable[Turn]
    started: float | None
    revised: float | None


def items_of(chat: Chat, origin: str, file_date: float) -> Found:
    said = (Turn(speaker, conversations.without_injected(text).strip()) for speaker, text in chat.turns)
    turns = [
        Turn(speaker, "\n\n".join(turn.text for turn in run))
        for speaker, run in groupby((turn for turn in said if turn.text), lambda turn: turn.speaker)
    ]
    if not turns:
        yield Skipped(origin, "It has no messages.")
        return
    # Masked before it is shortened: half a secret would no longer be recognised.
    opening = well_formed(chat.title.strip() or turns[0].text[:4000])
    title = one_line(mask_secrets(opening), 120 if chat.title else 72)
    identity = chat.id or revision_of(ascii((chat.started, opening)).encode())
    for number, part in enumerate(_parts(turns), 1):
        name = title if number == 1 else f"{title} (part {number})"
        text = conversations.compose(name, part, chat.started, {"source": chat.client})
        key, date = f"{chat.client} {identity} {number}", chat.started or file_date
        place = origin if number == 1 else f"{origin} (part {number})"
        yield Item("conversations", (chat.client,), name, text, key, place, date, chat.revised or 0)


def _parts(turns: list[Turn]) -> list[list[Turn]]:
    parts: list[list[Turn]] = [[]]
    room = PART_CHARS
    for turn in (Turn(speaker, piece) for speaker, text in turns for piece in pieces(text)):
        size = len(turn.text) + len(turn.speaker)
        if size > room and parts[-1]:
            parts.append([])
            room = PART_CHARS
        parts[-1].append(turn)
        room -= size
    return parts
