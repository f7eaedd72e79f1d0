"""Reads the text of a hit from its file, since the index keeps none."""

from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.search.corpus import Place
from vault_tools.search.results import Hit
from vault_tools.text.decoding import decode
from vault_tools.vault import paths
from vault_tools.vault.revisions import revision_of

WHOLE_CHARS = {"note": 4_000, "run": 4_000, "conversation": 1_500}
CONTEXT_CHARS = 600


def current_text(root: Path, place: Place) -> str | None:
    """The file's text, or None if it is no longer what was indexed."""
    try:
        data = paths.read(root, place.path)
    except VaultError:
        return None
    unchanged = data is not None and revision_of(data) == place.segment.card(place.file).revision
    return decode(data, place.path) if data and unchanged else None


def passage_text(root: Path, place: Place) -> str:
    start, end = (place.segment.arrays[f"passage_{column}"][place.passage] for column in ("start", "end"))
    return (current_text(root, place) or "")[start:end]


def hit_at(place: Place, text: str, score: float, explanation: str | None) -> Hit:
    arrays, card = place.segment.arrays, place.segment.card(place.file)
    section = place.segment.sections(place.file)[arrays["passage_section"][place.passage]]
    is_turn = section.kind == "conversation" and section.name is not None
    start, end = section.start, section.end
    if is_turn or end - start > WHOLE_CHARS.get(section.kind, end):
        start, end = _with_context(place)
    shown = text[start:end].replace("\r\n", "\n").strip("\n").rstrip()
    title = card.title if is_turn else section.title
    return Hit(
        card.path, section.name, card.revision, title, section.kind, score, shown, section.check, explanation
    )


def _with_context(place: Place) -> tuple[int, int]:
    """The passage and, where it is short, those around it: a turn means little without its answer."""
    entries, starts, ends = (
        place.segment.arrays[f"passage_{column}"] for column in ("entry", "start", "end")
    )
    start, end = int(starts[place.passage]), int(ends[place.passage])
    for row in (place.passage + step for step in (1, -1, 2, -2)):
        if end - start < CONTEXT_CHARS and 0 <= row < len(entries) and entries[row] == entries[place.passage]:
            if starts[row] == end:
                end = int(ends[row])
            elif ends[row] == start:
                start = int(starts[row])
    return start, end
