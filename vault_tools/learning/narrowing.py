"""Decides when a trigger is mostly overridden, and how to make it hold less.

No command is kept, so nothing shows which arguments were the harmless ones. An `edit:` of any text
becomes a `path:`, which tells and does not hold. Any other trigger is dropped.
"""

from collections.abc import Sequence

from vault_tools.text.trigger_kinds import kind_of
from vault_tools.triggers import counts
from vault_tools.triggers.counts import TriggerEvent
from vault_tools.triggers.syntax import subject_of
from vault_tools.vault.format import aims
from vault_tools.vault.format.candidates import Offer
from vault_tools.vault.format.documents import Document

# Fewer overrides than this may be one unusual task.
_LEAST_OVERRIDES = 3


def narrow_if_overridden(entry: Document, events: Sequence[TriggerEvent]) -> list[Offer]:
    """Return the offer to narrow each of an entry's triggers that is mostly overridden, or nothing."""
    when = []
    notes = []
    for trigger in entry.when:
        total = counts.add_up(events, trigger)
        if total.overridden < _LEAST_OVERRIDES or total.overridden <= total.heeded:
            when.append(trigger)
            continue
        notes.append(f"`{trigger}` was overridden {total.overridden} times and heeded {total.heeded}.")
        if kind_of(trigger) == "edit" and "#" not in trigger:
            when.append(f"path:{subject_of(trigger)}")
            notes.append("As a `path:` it tells, and does not hold.")
        else:
            notes.append("This drops it; edit the candidate to write a narrower one.")
    if not notes:
        return []
    aim = aims.aim_of(entry)._replace(when=tuple(dict.fromkeys(when)))
    return [aims.offer(entry, aim, source="curate", note=" ".join(notes))]
