"""Adds what one entry says to another, dropping nothing from either."""

import re

from vault_tools.text.decoding import newline_of
from vault_tools.text.words import normalized_wording
from vault_tools.vault.format import editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import CONFIDENTIALITIES


def obstacle(target: Document, section: Section, addition: Document) -> str | None:
    """What a merge would have to drop. One entry has one period of validity and one check."""
    if any(addition.access[1:]) and addition.access[1:] != target.access[1:]:
        return "they are valid at different times"
    if addition.check not in (None, section.check) and (section.check or section.name):
        return "they have different checks"
    return None


def merged(target: Document, section: Section, addition: Document) -> str:
    """A lesson joins a lesson part by part; anything else is appended. The stricter audience wins."""
    new = addition.sections[0]
    if "guidance" in section.parts and len(addition.sections) == 1:
        said = {name: part.value for name, part in new.parts.items() if name != "check"}
        values = {name: part.value for name, part in section.parts.items()}
        for name, value in (said or {"guidance": addition.body.strip()}).items():
            into = name if name in values else "guidance"
            values[into] = _joined(values[into], value)
        changed = {name: value for name, value in values.items() if value != section.parts[name].value}
        text = editing.with_parts(target, section, changed)
    else:
        old, newline = target.text[section.start : section.end].rstrip(), newline_of(target.text)
        extra = _joined(old, addition.body.strip()).removeprefix(old).replace("\n", newline)
        text = target.text[: section.start] + old + extra + target.text[section.start + len(old) :]
    fields: dict[str, editing.FieldValue] = {}
    for key in ("tags", "aliases", "evidence"):
        if extra_items := [item for item in _items(addition, key) if item not in _items(target, key)]:
            fields[key] = [*_items(target, key), *extra_items]
    if addition.check and not target.check and section.name is None:
        fields["check"] = addition.check
    levels = [entry.access.confidentiality for entry in (target, addition)]
    if (stricter := max(levels, key=CONFIDENTIALITIES.index)) != levels[0]:
        fields["confidentiality"] = stricter
    return editing.with_fields(text, fields)


def _joined(old: str, new: str) -> str:
    said = {normalized_wording(piece) for piece in (old, *re.split(r"\n\s*\n", old), *old.split("\n"))}
    return old if normalized_wording(new) in said else f"{old}\n\n{new}".lstrip("\n")


def _items(entry: Document, key: str) -> tuple[str, ...]:
    return {"tags": entry.tags, "aliases": entry.aliases, "evidence": entry.evidence}[key]
