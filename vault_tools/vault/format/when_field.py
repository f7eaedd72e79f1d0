"""Tells our triggers in the field `when` from what a person or another program keeps there."""

import re

from vault_tools.text.trigger_kinds import kind_of
from vault_tools.vault.format.field_values import Fields


def triggers(fields: Fields) -> tuple[str, ...]:
    """Return the values that start like a trigger, well formed or not."""
    return tuple(value for value in _values(fields) if kind_of(value))


def foreign_values(fields: Fields) -> tuple[str, ...]:
    """Return the values that are someone else's."""
    return tuple(value for value in _values(fields) if not kind_of(value))


def without_triggers(fields: Fields) -> Fields:
    """Return the fields with only the foreign values left in `when`."""
    if not triggers(fields):
        return fields
    return {**fields, "when": list(foreign_values(fields))}


def line_of(head: str, trigger: str) -> int:
    """Return a trigger's line in the front matter, from 1. One with escapes gets its field's line."""
    key = re.search(r"""(?im)^["']?when["']?\s*:""", head)
    start = key.start() if key else 0
    # It must end there, or it could be the start of a longer one above.
    found = re.compile(re.escape(trigger) + r"""(?=["',\]]|[^\S\n]*(?:\n| #))""").search(head, start)
    return head.count("\n", 0, found.start() if found else start) + 1


def _values(fields: Fields) -> list[str]:
    value = fields.get("when", [])
    items = value.splitlines() if isinstance(value, str) else value
    return [item.strip() for item in items if item.strip()]
