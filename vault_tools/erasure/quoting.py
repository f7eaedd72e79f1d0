"""Finds what only the erased versions say, and takes the records that quote it."""

from vault_tools.erasure import cuts, targets, tombstones
from vault_tools.erasure.contents import Content
from vault_tools.erasure.draft import Draft
from vault_tools.erasure.sought import QUOTE_BYTES, flattened


def quotations(draft: Draft) -> set[str]:
    """The lines, paths and ids that no surviving entry has. A premise is often shared, and is left out."""
    census, quotes = draft.census, set[str]()
    for version, taken in draft.taken.items():
        content = census.opened(version)
        if content and content.document:
            left = Content(version.path, taken.data or b"", census.keys).text or ""
            quotes |= long_lines(own_words(content)) - long_lines(left)
            quotes.add((taken.data is None and tombstones.random_id(content.document)) or "")
        if taken.data is None:
            quotes |= {flattened(version.path), version.revision}
    for version in census.born if quotes else ():
        if draft.is_removed(version):
            continue
        quotes.discard(flattened(version.path))
        # A derived record that repeats a line is a quotation, and no sign that the line is common.
        if not cuts.is_derived(version.path) or version.path in draft.spared:
            quotes -= {census.id_of(version), version.revision}
            if version not in draft.taken and (content := census.opened(version)):
                quotes -= long_lines(content.text or "")
    return quotes


def take_quotations(draft: Draft) -> None:
    sought, census = draft.sought, draft.census
    for version in census.born if sought.quotes else ():
        is_due = sought.everywhere or cuts.is_derived(version.path)
        if version in draft.taken or targets.is_ours(version.path):
            continue
        if not (is_due or version in census.present) or not (content := census.opened(version)):
            continue
        if not sought.has_quote(content.readable):
            continue
        if not is_due:
            draft.spared.setdefault(version.path, "it quotes or names what is erased")
        elif sought.everywhere or version.path.startswith(cuts.USED):
            if cut := cuts.cut(content, sought.has_quote):
                targets.take(draft, version, cut)
        elif version.path not in draft.spared and sought.has_quote(_without(content, "premise", "why")):
            draft.remove(version)


def own_words(content: Content) -> str:
    return _without(content, "premise")[content.document.body_start if content.document else 0 :]


def long_lines(text: str) -> set[str]:
    lines = (line for line in text.splitlines() if len(line) * 3 >= QUOTE_BYTES)
    return {flat for flat in map(flattened, lines) if len(flat.encode()) >= QUOTE_BYTES}


def _without(content: Content, *names: str) -> str:
    """Its text, less these parts of each lesson."""
    text, found = content.text or "", content.document.sections if content.document else ()
    parts = (part for section in found for name, part in section.parts.items() if name in names)
    for part in sorted(parts, key=lambda part: -part.start):
        text = text[: part.start] + text[part.end :]
    return text
