"""Reads the text of a hit from its file, since the index keeps none."""

from vault_tools.errors import VaultError
from vault_tools.search.corpus import Place
from vault_tools.search.results import Hit
from vault_tools.text.decoding import decode
from vault_tools.vault import paths
from vault_tools.vault.revisions import revision_of

# A longer section of these kinds is cut down to the passage that matched. Other kinds are shown whole.
WHOLE_CHARS = {"note": 4_000, "run": 4_000, "conversation": 1_500}
# A shorter passage is shown with those around it, which are added in this order.
CONTEXT_CHARS = 600
CONTEXT_STEPS = (1, -1, 2, -2)


def current_text(place: Place) -> str | None:
    """Return the file's text, or None if it is no longer what was indexed."""
    try:
        data = paths.read(place.segment.root, place.path)
    except VaultError:
        return None
    if not data or revision_of(data) != place.segment.file(place.file).revision:
        return None
    return decode(data, place.path)


def passage_text(place: Place) -> str:
    """Return the passage's text, which is empty if its file has changed."""
    start, end = place.segment.span(place.passage)
    text = current_text(place) or ""
    return text[start:end]


def make_hit(place: Place, text: str, score: float, explanation: str | None) -> Hit:
    """Return the hit for a passage, given the text of its file."""
    file = place.segment.file(place.file)
    section = place.segment.sections(place.file)[place.segment.arrays["passage_section"][place.passage]]
    is_turn = section.kind == "conversation" and section.name is not None
    is_long = section.kind in WHOLE_CHARS and section.end - section.start > WHOLE_CHARS[section.kind]
    span = _span_with_context(place) if is_turn or is_long else slice(section.start, section.end)
    return Hit(
        path=file.path,
        section=section.name,
        revision=file.revision,
        title=file.title if is_turn else section.title,
        kind=section.kind,
        score=score,
        text=text[span].replace("\r\n", "\n").strip("\n").rstrip(),
        check=section.check,
        explanation=explanation,
    )


def _span_with_context(place: Place) -> slice:
    """Return the span of a passage and, if it is short, its neighbours: a turn needs its answer."""
    entries = place.segment.arrays["passage_entry"]
    start, end = place.segment.span(place.passage)
    for step in CONTEXT_STEPS:
        if end - start >= CONTEXT_CHARS:
            break
        row = place.passage + step
        if not 0 <= row < len(entries) or entries[row] != entries[place.passage]:
            continue
        other_start, other_end = place.segment.span(row)
        if other_start == end:
            end = other_end
        elif other_end == start:
            start = other_start
    return slice(start, end)
