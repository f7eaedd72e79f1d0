"""Reads this machine's record of what the triggers did."""

import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.local import stores
from vault_tools.search.results import IndexedFile
from vault_tools.triggers import counts
from vault_tools.triggers.counts import Counts, TriggerEvent
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

_WEEK_SECONDS = 7 * 24 * 60 * 60
# The ledger takes about 200 bytes an event. Past this size, only its newest events stay.
_MOST_BYTES = 4 * 1024 * 1024
_KEPT_EVENTS = 5_000


def load(vault: Vault) -> list[TriggerEvent]:
    """Return the events, oldest first."""
    return stores.TRIGGER_COUNTS.open(vault, TriggerEvent).read()


def by_entry(vault: Vault, entries: Iterable[Document | IndexedFile]) -> dict[str, list[TriggerEvent]]:
    """Return the events of each entry, by its path. An id follows an entry that has moved."""
    by_name: defaultdict[str, list[TriggerEvent]] = defaultdict(list)
    for event in load(vault):
        by_name[event.id or event.path].append(event)
    return {entry.path: by_name[entry.path] + by_name.get(entry.id or "", []) for entry in entries}


def last_week(vault: Vault, slug: str | None) -> Counts:
    """Return the last seven days' totals of a project's lessons and the global ones; with no slug, of all."""
    since = time.time() - _WEEK_SECONDS
    recent = [event for event in load(vault) if event.time >= since]
    return counts.add_up(event for event in recent if not slug or event.slug in (slug, None))


def drop_oldest(vault: Vault) -> None:
    """Shorten the ledger if it has grown too large. Each entry keeps the event that is its last use."""
    ledger = stores.TRIGGER_COUNTS.open(vault, TriggerEvent)
    if ledger.file.is_file() and ledger.file.stat().st_size > _MOST_BYTES:
        with suppress(OSError, VaultError), ledger.editing() as events:
            last_of_older = {event.path: event for event in events[:-_KEPT_EVENTS]}
            events[:-_KEPT_EVENTS] = sorted(last_of_older.values(), key=lambda event: event.time)
