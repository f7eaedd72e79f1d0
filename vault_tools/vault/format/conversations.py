"""A conversation's file: a `date:`, a title, and one `## <speaker>` heading for each turn."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault_tools.text import dates
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault.format import editing, front_matter, markdown

_TITLE_CHARS = 200


class Turn(NamedTuple):
    """What one speaker said."""

    speaker: str
    text: str


def compose(
    title: str, turns: Iterable[Turn], date: float | None, fields: Mapping[str, editing.FieldValue]
) -> str:
    """Return the text of a new conversation file."""
    day = None if date is None else dates.iso(date)
    title = one_line(well_formed(title), _TITLE_CHARS) or "Conversation"
    head = editing.with_fields(f"# {title}\n", {"kind": "conversation", "date": day, **fields})
    return head + "".join(map(format_turn, turns))


def format_turn(turn: Turn) -> str:
    """Return a turn as the text to append to a conversation.

    It reads back as given, but for NUL and half surrogate pairs.
    """
    speaker = one_line(well_formed(turn.speaker)).strip("# ") or "unknown"
    text = well_formed(turn.text).replace("\0", "\ufffd")
    if not _reads_back(text):
        text = markdown.verbatim(text)
    return f"\n## {speaker}\n{text}\n"


def turns_of(text: str) -> list[Turn]:
    """Return the turns in a whole file."""
    return _read_turns(text, front_matter.read(text).body_start)


def _reads_back(text: str) -> bool:
    """Return whether `text`, written plainly as a turn, is read unchanged and leaves the next turn whole."""
    return _read_turns(f"## a\n{text}\n\n## b\n", 0) == [Turn("a", text), Turn("b", "")]


def _read_turns(text: str, start: int) -> list[Turn]:
    return [Turn(speaker=found.title, text=found.value) for found in markdown.subsections(text, start)]
