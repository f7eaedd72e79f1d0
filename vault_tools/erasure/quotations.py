"""Finds what only the erased versions say, and takes the records that quote it."""

from vault_tools.erasure import cuts, targets, tombstones
from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import QUOTE_BYTES, flattened
from vault_tools.erasure.selection import Selection


def learn(draft: Selection) -> None:
    """Seek the lines, paths and ids that no surviving entry has."""
    inventory, sought, quotes = draft.inventory, draft.sought, set[str]()
    for version, taken in draft.taken.items():
        content = inventory.opened(version)
        if content and content.document:
            left = Content(version.path, taken.data or b"", inventory.keys).text or ""
            quotes |= long_lines(own_words(content)) - long_lines(left)
            quotes.add((taken.data is None and tombstones.random_id(content.document)) or "")
        if taken.data is None:
            quotes |= {flattened(version.path), version.revision}
    lasting = [version for version in inventory.born if quotes and not draft.is_removed(version)]
    # A derived record that repeats a line is a quotation, and no sign that the line is common.
    entries = [v for v in lasting if not cuts.is_derived(v.path) or v.path in draft.spared]
    quotes -= {flattened(version.path) for version in lasting}
    quotes -= {name for version in entries for name in (version.revision, inventory.id_of(version))}
    sought.quote(quotes)
    for version in entries:
        content = None if version in draft.taken else inventory.opened(version)
        if content and sought.has_quote(content.text or ""):
            sought.unquote(long_lines(content.text or ""))
            if version in inventory.present and not sought.words:
                draft.spared.setdefault(version.path, "it repeats or names what is erased")


def take_quotations(draft: Selection) -> None:
    sought, inventory = draft.sought, draft.inventory
    for version in inventory.born if sought.quotes else ():
        is_due = sought.everywhere or cuts.is_derived(version.path)
        if not is_due or version in draft.taken or targets.is_ours(version.path):
            continue
        if not (content := inventory.opened(version)) or not sought.has_quote(content.readable):
            continue
        if sought.everywhere or version.path.startswith(cuts.USED):
            if cut := cuts.cut(content, sought.has_quote):
                targets.take(draft, version, cut)
        elif version.path not in draft.spared and sought.has_quote(_without(content, "premise", "why")):
            draft.remove(version)


def own_words(content: Content) -> str:
    """Without its fields and its premise, which many entries share."""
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
