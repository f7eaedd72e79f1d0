"""Adds what one entry says to another, dropping nothing from either."""

import re

from vault_tools.text.decoding import newline_of
from vault_tools.text.words import normalized_wording
from vault_tools.vault.format import editing, when_field
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import CONFIDENTIALITIES


def obstacle(target: Document, section: Section, addition: Document) -> str | None:
    """Return why a merge would drop something, or None. An entry has one period of validity and one check."""
    period = _period_of(addition)
    if any(period) and period != _period_of(target):
        return "they are valid at different times"
    if addition.check not in (None, section.check) and (section.check or section.name):
        return "they have different checks"
    return None


def merge(target: Document, section: Section, addition: Document) -> str:
    """Return the target's text with `addition` merged into one of its sections.

    A lesson joins a lesson part by part; anything else is appended. The stricter audience wins.
    """
    if "guidance" in section.parts and len(addition.sections) == 1:
        text = _merge_parts(target, section, addition)
    else:
        text = _append_body(target, section, addition)
    return editing.with_fields(text, _changed_fields(target, section, addition))


def _period_of(entry: Document) -> tuple[float | None, float | None]:
    return entry.access.valid_from, entry.access.valid_until


def _merge_parts(target: Document, section: Section, addition: Document) -> str:
    """Add each part to the one of the same name. What has no such place goes into the guidance."""
    added = {name: part.value for name, part in addition.sections[0].parts.items() if name != "check"}
    if not added:
        added = {"guidance": addition.body.strip()}
    values = {name: part.value for name, part in section.parts.items()}
    for name, value in added.items():
        into = name if name in values else "guidance"
        values[into] = _join(values[into], value)
    changed = {name: value for name, value in values.items() if value != section.parts[name].value}
    return editing.with_parts(target, section, changed)


def _append_body(target: Document, section: Section, addition: Document) -> str:
    old = target.text[section.start : section.end].rstrip()
    appended = _join(old, addition.body.strip()).removeprefix(old)
    end = section.start + len(old)
    return target.text[:end] + appended.replace("\n", newline_of(target.text)) + target.text[end:]


def _changed_fields(target: Document, section: Section, addition: Document) -> dict[str, editing.FieldValue]:
    fields: dict[str, editing.FieldValue] = {}
    for key, old_items, added_items in (
        ("tags", target.tags, addition.tags),
        ("aliases", target.aliases, addition.aliases),
        ("evidence", target.evidence, addition.evidence),
    ):
        new_items = [item for item in added_items if item not in old_items]
        if new_items:
            fields[key] = [*old_items, *new_items]
    new_triggers = [trigger for trigger in addition.when if trigger not in target.when]
    if new_triggers:
        fields["when"] = [*when_field.foreign_values(target.fields), *target.when, *new_triggers]
    if addition.check and not target.check and section.name is None:
        fields["check"] = addition.check
    stricter = max(
        target.access.confidentiality, addition.access.confidentiality, key=CONFIDENTIALITIES.index
    )
    if stricter != target.access.confidentiality:
        fields["confidentiality"] = stricter
    return fields


def _join(old: str, new: str) -> str:
    """Return `old` with `new` as one more paragraph, unless a paragraph or line of it says the same."""
    pieces = [old, *re.split(r"\n\s*\n", old), *old.split("\n")]
    if normalized_wording(new) in map(normalized_wording, pieces):
        return old
    return f"{old}\n\n{new}".lstrip("\n")
