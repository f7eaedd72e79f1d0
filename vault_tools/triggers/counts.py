"""How often each lesson has fired on this machine, and whether its holds were heeded.

A record names a lesson and a trigger's checksum. It never holds a command or its output.
"""

import json
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from vault_tools.local import hook_files
from vault_tools.text.checksums import checksum
from vault_tools.vault import layout

HELD = "held"
TOLD = "told"
# After a hold, the very next call was another one, or the same again.
HEEDED = "heeded"
OVERRIDDEN = "overridden"


class TriggerEvent(NamedTuple):
    """One line of the ledger. Its fields are stored."""

    time: float
    outcome: str
    slug: str | None
    path: str
    id: str | None
    trigger: str


class Counts(NamedTuple):
    """How often a lesson was held or told, and what came of the holds that another call followed."""

    fired: int = 0
    heeded: int = 0
    overridden: int = 0


def new_event(outcome: str, path: str, entry_id: str | None, trigger: str) -> TriggerEvent:
    """Return the record of something that a trigger did just now."""
    return TriggerEvent(
        time=time.time(),
        outcome=outcome,
        slug=layout.slug_of(path),
        path=path,
        id=entry_id,
        trigger=checksum(trigger),
    )


def record(ledger_file: str, events: Iterable[TriggerEvent]) -> None:
    """Add events to the ledger. A count that cannot be written is only lost."""
    lines = "".join(json.dumps(event._asdict(), ensure_ascii=False) + "\n" for event in events)
    with suppress(OSError):
        hook_files.append(ledger_file, lines.encode(errors="replace"))


def add_up(events: Iterable[TriggerEvent], trigger: str | None = None) -> Counts:
    """Return the totals of these events, or of those among them that came from one trigger."""
    if trigger is not None:
        wanted = checksum(trigger)
        events = [event for event in events if event.trigger == wanted]
    outcomes = Counter(event.outcome for event in events)
    return Counts(
        fired=outcomes[HELD] + outcomes[TOLD], heeded=outcomes[HEEDED], overridden=outcomes[OVERRIDDEN]
    )
