"""Finds what only the erased versions say, and takes the records that quote it."""

from vault_tools.erasure import cuts, targets, tombstones
from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import flatten
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection

# A shorter line could be anyone's, so finding it elsewhere does not make it a quotation.
_QUOTE_BYTES = 24
# Counting characters first spares flattening most short lines. A Chinese character has three bytes.
_QUOTE_CHARS = _QUOTE_BYTES // 3


def learn_quotes(selection: Selection) -> None:
    """Add to the criteria the lines, paths and ids of what is taken that no surviving entry has."""
    inventory = selection.inventory
    quotes: set[str] = set()
    for version in selection.taken:
        quotes |= quotes_from(selection, version)
    if not quotes:
        return
    surviving = selection.surviving_versions()
    # A derived record that repeats a line is a quotation, and no sign that the line is common.
    entries = [one for one in surviving if not cuts.is_derived(one.path) or one.path in selection.spared]
    quotes -= {flatten(version.path) for version in surviving}
    quotes -= {version.revision for version in entries}
    quotes -= {inventory.id_of(version) for version in entries}
    selection.criteria.add_quotes(quotes)
    for version in entries:
        if version not in selection.taken:
            _spare_lines(selection, version)


def take_quotations(selection: Selection) -> None:
    """Take the derived records that have one of the criteria's quotes; with `everywhere`, from any file."""
    criteria = selection.criteria
    if not criteria.quotes:
        return
    for version in selection.inventory.versions:
        if version in selection.taken or targets.is_erasure_record(version.path):
            continue
        if criteria.everywhere or cuts.is_derived(version.path):
            _take_quotation(selection, version)


def own_words(content: Content) -> str:
    """Return an entry's text without its fields and its premise, which many entries share."""
    body_start = content.document.body_start if content.document else 0
    return _without_parts(content, "premise")[body_start:]


def long_lines(text: str) -> set[str]:
    """Return, flattened, the lines that are long enough to be recognised as quotations."""
    flattened = (flatten(line) for line in text.splitlines() if len(line) >= _QUOTE_CHARS)
    return {line for line in flattened if len(line.encode()) >= _QUOTE_BYTES}


def quotes_from(selection: Selection, version: Version) -> set[str]:
    """Return the lines that a taken version loses, and if it is removed also whatever names it."""
    quotes: set[str] = set()
    is_removed = selection.is_removed(version)
    content = selection.inventory.content_or_none(version)
    if content and content.document:
        quotes |= long_lines(own_words(content)) - long_lines(selection.text_left(version))
        if is_removed and (entry_id := tombstones.random_id(content.document)):
            quotes.add(entry_id)
    if is_removed:
        quotes |= {flatten(version.path), version.revision}
    return quotes


def _spare_lines(selection: Selection, version: Version) -> None:
    """Stop looking for the lines that a surviving entry has, and say so where a person named the files."""
    criteria = selection.criteria
    content = selection.inventory.content_or_none(version)
    if content is None or not content.text or not criteria.has_quote(content.text):
        return
    criteria.drop_quotes(long_lines(content.text))
    if version in selection.inventory.on_disk and not criteria.words:
        selection.spared.setdefault(version.path, "it repeats or names what is erased")


def _take_quotation(selection: Selection, version: Version) -> None:
    criteria = selection.criteria
    content = selection.inventory.content_or_none(version)
    if content is None or not criteria.has_quote(content.readable):
        return
    if criteria.everywhere or version.path.startswith(cuts.USAGE_RECORDS):
        if cut := cuts.find_cut(content, criteria.has_quote):
            selection.apply_cut(version, cut)
        return
    is_spared = version.path in selection.spared
    if not is_spared and criteria.has_quote(_without_parts(content, "premise", "why")):
        selection.remove(version)


def _without_parts(content: Content, *names: str) -> str:
    """Return a file's text, less these parts of each lesson."""
    text = content.text or ""
    sections = content.document.sections if content.document else ()
    parts = [part for section in sections for name, part in section.parts.items() if name in names]
    for part in sorted(parts, key=lambda part: part.start, reverse=True):
        text = text[: part.start] + text[part.end :]
    return text
