"""When entries were last given to someone: to the day on this machine, to the week in the vault."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import ledger
from vault_tools.local.ledger import Ledger
from vault_tools.vault import layout
from vault_tools.vault.vault import Vault

FOLDER = f"{layout.RECORDS}/used"

_RECENT_BYTES = 64 * 1024
_COMPACT_BYTES = 4 * 1024 * 1024


class Use(NamedTuple):
    path: str
    day: str


def note(vault: Vault, paths: Iterable[str]) -> None:
    """Part of a read, so it must be quick and must not fail where nothing can be written."""
    uses, today = Ledger(vault, "uses", Use), time.strftime("%Y-%m-%d", time.gmtime(time.time()))
    lines = [ledger.line_of(Use(path, today)) for path in dict.fromkeys(paths) if layout.is_guidance(path)]
    size, recent = 0, b""
    with suppress(OSError), open(uses.file, "rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - _RECENT_BYTES))
        recent = stream.read()
    with suppress(OSError, VaultError):
        if new := b"".join(line for line in lines if line not in recent):
            uses.append(new)
            if size // _COMPACT_BYTES < (size + len(new)) // _COMPACT_BYTES:
                here(vault)


def here(vault: Vault) -> dict[str, str]:
    """The last day for each path. Earlier days are dropped on the way."""
    with Ledger(vault, "uses", Use).editing() as uses:
        days = dict(sorted(uses))
        uses[:] = [Use(path, day) for path, day in days.items()]
    return days


def week_end(day: str) -> str:
    """Rounds up, so that a coarse date never makes an entry look older than it is."""
    used = date.fromisoformat(day)
    return (used + timedelta(days=6 - used.weekday())).isoformat()


def parse(text: str) -> dict[str, str]:
    """A line that is not a real day and a name is passed over."""
    days = {}
    for day, name in sorted(re.findall(r"(?m)^(2\d{3}-\d\d-\d\d) (.*\S)", text)):
        with suppress(ValueError):
            days[name] = date.fromisoformat(day).isoformat()
    return days


def render(days: Mapping[str, str]) -> str:
    lines = "".join(f"{day} {name}\n" for name, day in sorted(days.items()))
    return f"# The week in which one machine last used each entry\n\n{lines}"
