"""The rules of upkeep: when an entry is stale or expired, and when two that say the same are merged."""

from collections.abc import Mapping

from vault_tools.search.results import IndexedFile
from vault_tools.text import dates
from vault_tools.vault import layout
from vault_tools.vault.format import candidates, documents, merging
from vault_tools.vault.format.candidates import Offer, Proposal
from vault_tools.vault.format.documents import Document

# An entry that nobody has used for a month is listed. After a quarter, retiring it is proposed.
STALE_DAYS = 30
RETIRE_DAYS = 90
DAY_SECONDS = 24 * 60 * 60

_SOURCE = "curate"


def days_unused(
    entry: Document | IndexedFile, last_used: Mapping[str, str], last_written: float | None, now: float
) -> int:
    """Return for how many whole days an entry has gone unused.

    `last_used` gives the last day of use for an id or a path. Writing an entry counts as using it, and so
    does coming into force. An entry with no date at all counts as old enough to retire.
    """
    days = [last_used[name] for name in (entry.id, entry.path) if name and name in last_used]
    times = [dates.parse(day, end_of_day=True) for day in days]
    times += [time for time in (last_written, entry.created, entry.access.valid_from) if time]
    if not times:
        return RETIRE_DAYS
    return int((now - max(times)) // DAY_SECONDS)


def retire_if_expired(entry: Document, now: float) -> list[Offer]:
    """Return the offer to retire an entry whose validity has ended, or nothing."""
    end = entry.access.valid_until
    if end is None or end >= now:
        return []
    day = dates.day(end)
    return [candidates.retirement(entry, note=f"It expired on {day}.", source=_SOURCE)]


def retire_if_unused(entry: Document, days: int) -> list[Offer]:
    """Return the offer to retire an entry that has gone unused for too many `days`, or nothing."""
    if days < RETIRE_DAYS:
        return []
    note = f"No machine has used it for {RETIRE_DAYS} days or more."
    return [candidates.retirement(entry, note=note, source=_SOURCE)]


def merge_duplicates(older: Document, newer: Document) -> list[Offer]:
    """Return the offers that make one entry of two that say the same, or nothing if that is not safe.

    The older entry, or the only pinned one, takes in what the other adds. The other is retired.
    """
    if newer.pinned and not older.pinned:
        return _merge_into(newer, older)
    return _merge_into(older, newer)


def _merge_into(kept: Document, other: Document) -> list[Offer]:
    if not _can_merge(kept, other):
        return []
    offers = []
    merged = documents.parse(kept.path, merging.merge(kept, kept.sections[0], other).encode())
    if merged.text != kept.text:
        note = f"Merges in {other.path}."
        offers.append((merged, Proposal("replace", kept.path, kept.revision, note=note, quotes=other.path)))
    note = f"It repeats {kept.path}."
    offers.append(candidates.retirement(other, note=note, source=_SOURCE, quotes=kept.path))
    return offers


def _can_merge(kept: Document, other: Document) -> bool:
    """Return whether both are whole, sound entries for the same project and time, and `other` may go."""
    apply_together = (
        layout.slug_of(kept.path) == layout.slug_of(other.path)
        and kept.access.valid_from == other.access.valid_from
        and kept.access.valid_until == other.access.valid_until
    )
    are_sound = not kept.problems and not other.problems
    are_whole_files = len(kept.sections) == 1 and len(other.sections) == 1
    other_may_go = not other.pinned and other.kind != "preference"
    if not (apply_together and are_sound and are_whole_files and other_may_go):
        return False
    return not merging.obstacle(kept, kept.sections[0], other)
