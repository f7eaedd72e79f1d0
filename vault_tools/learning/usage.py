"""When entries were last given to someone: to the day on this machine, to the week in the vault."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import ledger, stores
from vault_tools.local.ledger import Ledger
from vault_tools.vault import layout
from vault_tools.vault.vault import Vault

FOLDER = f"{layout.RECORDS}/used"

# A read looks only this far back for today's lines. A repeated line does no harm.
_RECENT_BYTES = 64 * 1024
# The ledger is compacted each time that it grows past a multiple of this.
_COMPACT_BYTES = 4 * 1024 * 1024
_SUNDAY = 6


class Use(NamedTuple):
    """An entry was given to someone on this day. The names of the fields are stored."""

    path: str
    day: str


def record(vault: Vault, paths: list[str]) -> None:
    """Record that these entries were given to someone today, if only in a pack."""
    _add_today(stores.USAGE.open(vault, Use), paths)


def record_lookup(vault: Vault, paths: list[str]) -> None:
    """Record that a search returned these entries today, or that they were read by name."""
    record(vault, paths)
    _add_today(stores.LOOKUPS.open(vault, Use), paths)


def last_days(vault: Vault) -> dict[str, str]:
    """Return the last day on which this machine used each path, and drop the earlier days from the ledger."""
    return _compact(stores.USAGE.open(vault, Use))


def last_lookups(vault: Vault) -> dict[str, str]:
    """Return the last day on which each path was looked up on this machine."""
    return _find_last_days(stores.LOOKUPS.open(vault, Use).read())


def week_end(day: str) -> str:
    """Return the Sunday of a day's week. Rounding up never makes an entry look older than it is."""
    used = date.fromisoformat(day)
    return (used + timedelta(days=_SUNDAY - used.weekday())).isoformat()


def parse(text: str) -> dict[str, str]:
    """Return the day of each name in a machine's record. A line with no real day and name is passed over."""
    days = {}
    for day, name in sorted(re.findall(r"(?m)^(2\d{3}-\d\d-\d\d) (.*\S)", text)):
        with suppress(ValueError):
            days[name] = date.fromisoformat(day).isoformat()
    return days


def render(days: Mapping[str, str]) -> str:
    """Return the text of a machine's record in the vault."""
    lines = "".join(f"{day} {name}\n" for name, day in sorted(days.items()))
    return f"# The week in which one machine last used each entry\n\n{lines}"


def _add_today(uses: Ledger[Use], paths: Iterable[str]) -> None:
    """Add today's uses. As part of a read, it must be quick, and not fail where nothing can be written."""
    today = time.strftime("%Y-%m-%d", time.gmtime(time.time()))
    guidance = [path for path in dict.fromkeys(paths) if layout.is_guidance(path)]
    lines = [ledger.line_of(Use(path=path, day=today)) for path in guidance]
    size, recent = _read_size_and_end(uses.file)
    added = b"".join(line for line in lines if line not in recent)
    if not added:
        return
    with suppress(OSError, VaultError):
        uses.append(added)
        if size // _COMPACT_BYTES < (size + len(added)) // _COMPACT_BYTES:
            _compact(uses)


def _compact(uses: Ledger[Use]) -> dict[str, str]:
    """Keep only the last day of each path, and return those."""
    with uses.editing() as records:
        days = _find_last_days(records)
        records[:] = [Use(path=path, day=day) for path, day in days.items()]
    return days


def _find_last_days(uses: Iterable[Use]) -> dict[str, str]:
    # Sorted, so that a path's later day overwrites its earlier ones.
    return {use.path: use.day for use in sorted(uses)}


def _read_size_and_end(file: Path) -> tuple[int, bytes]:
    """Return a file's size and its most recent bytes. One that cannot be read counts as empty."""
    try:
        with open(file, "rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - _RECENT_BYTES))
            return size, stream.read()
    except OSError:
        return 0, b""
