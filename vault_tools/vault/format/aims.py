"""The candidate that changes only what brings an entry: its triggers and its aliases."""

from typing import NamedTuple

from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.candidates import AIM, Offer, Proposal
from vault_tools.vault.format.documents import Document

_BODY = "The entry's triggers and aliases become these. Nothing else in it changes.\n"


class Aim(NamedTuple):
    """All of an entry's triggers and aliases, under the names of their fields."""

    when: tuple[str, ...]
    aliases: tuple[str, ...]


def aim_of(file: Document) -> Aim:
    """Return what an entry has, or what a candidate would give it."""
    return Aim(when=file.when, aliases=file.aliases)


def offer(entry: Document, aim: Aim, *, source: str, note: str | None, batch: str | None = None) -> Offer:
    """Return the offer to give an entry these triggers and aliases."""
    fields: dict[str, editing.FieldValue] = {
        "kind": entry.kind,
        "title": f"Aim: {entry.title}",
        "source": source,
        "confidentiality": entry.field("confidentiality"),
        "when": aim.when or None,
        "aliases": aim.aliases or None,
    }
    proposal = Proposal(action=AIM, target=entry.path, base=entry.revision, note=note, batch=batch)
    return documents.parse(entry.path, editing.under_fields(_BODY, fields).encode()), proposal


def applied(entry: Document, aim: Aim) -> str:
    """Return the entry's text with these triggers and aliases. An unchanged field stays as typed."""
    fields: dict[str, editing.FieldValue] = {}
    if aim.when != entry.when:
        fields["when"] = aim.when or None
    if aim.aliases != entry.aliases:
        fields["aliases"] = aim.aliases or None
    return editing.with_our_fields(entry.text, fields)
