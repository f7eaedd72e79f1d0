"""Writes and reads the front matter fields that say how a preference was learned."""

import re

from vault_tools.learning.preferences.signals import BASES, Basis
from vault_tools.learning.preferences.weighing import SettledPreference
from vault_tools.text import dates
from vault_tools.text.words import normalized_wording
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.editing import FieldValue
from vault_tools.vault.revisions import revision_of

# The latest events are enough for a person to judge by.
_QUOTED_EVENTS = 5
# The length of the digest in the stored field `wording`.
_DIGEST_CHARS = 8


def compose_fields(key: str, value: str, settled: SettledPreference) -> dict[str, FieldValue]:
    """Return the fields that record what was learned for `key`, and from what evidence."""
    signal = settled.signal
    evidence = []
    for event in settled.events[-_QUOTED_EVENTS:]:
        day = dates.day(event.time)
        evidence.append(f"{day} {event.id}: {event.quote(signal.key)}")
    return {
        # A general preference is its sentence, and has no shorter value.
        "value": None if key.startswith("general:") else value,
        "basis": signal.basis,
        "wording": _digest(signal.wording),
        "confidence": str(settled.confidence),
        "evidence": evidence,
    }


def read_field(entry: Document, name: str) -> str | None:
    """Return a learned field, or None if a person has since made the entry say something else."""
    is_as_learned = entry.field("wording") in (None, _digest(entry.body))
    if is_as_learned or _still_says_value(entry):
        return entry.field(name)
    return None


def read_basis(entry: Document) -> Basis:
    """Return what a preference rests on. What a person wrote themselves counts as a statement."""
    stored = read_field(entry, "basis")
    for basis in BASES:
        if basis == stored:
            return basis
    return "statement"


def _still_says_value(entry: Document) -> bool:
    value = entry.field("value")
    if not value:
        return False
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", entry.body, re.IGNORECASE | re.ASCII))


def _digest(wording: str) -> str:
    """Return a digest of a wording. Its first letter keeps YAML from reading it as a number."""
    return "w" + revision_of(normalized_wording(wording).encode())[:_DIGEST_CHARS]
