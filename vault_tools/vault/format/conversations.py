"""A conversation's file: a `date:`, a title, and one `## <speaker>` heading for each turn."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from vault_tools.text import dates
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault.format import editing, front_matter, markdown

_TAGS = "agent-memory|system-reminder|ide_opened_file|ide_selection|task-notification"
_INJECTED = re.compile(rf"(?s)<({_TAGS})(?: [^<>\n]*)?>(?:(?!<\1[ >]).)*?</\1>")


class Turn(NamedTuple):
    speaker: str
    text: str


def compose(
    title: str, turns: Iterable[Turn], date: float | None, fields: Mapping[str, editing.FieldValue]
) -> str:
    day = None if date is None else dates.iso(date)
    heading = f"# {one_line(well_formed(title), 200) or 'Conversation'}\n"
    head = editing.with_fields(heading, {"kind": "conversation", "date": day, **fields})
    return head + "".join(map(written, turns))


def written(turn: Turn) -> str:
    """What to append to a conversation. Text reads back as given, but for NUL and half surrogate pairs."""
    speaker = one_line(well_formed(turn.speaker)).strip("# ") or "unknown"
    text = well_formed(turn.text).replace("\0", "\ufffd")
    if _turns(f"## a\n{text}\n\n## b\n", 0) != [Turn("a", text), Turn("b", "")]:
        text = markdown.verbatim(text)
    return f"\n## {speaker}\n{text}\n"


def turns_of(text: str) -> list[Turn]:
    """The turns in a whole file."""
    return _turns(text, front_matter.read(text).body_start)


def without_injected(text: str) -> str:
    """`text` without what we or a client put into it, which must not be learned as if someone had said it."""
    return _INJECTED.sub("", text) if "</" in text else text


def _turns(text: str, start: int) -> list[Turn]:
    headings = [line for line in markdown.prose_lines(text, start) if line.text.startswith("## ")]
    return [
        Turn(line.text[3:].strip(), markdown.value_of(text[line.end : following.start]))
        for line, following in pairwise([*headings, markdown.Line(len(text), len(text), "")])
    ]
