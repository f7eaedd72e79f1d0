"""Finds an entry by its file name or title, for a person at a terminal.

A script may not rely on these, since the next entry could make one ambiguous.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.vault import layout
from vault_tools.vault.visibility import View

_MAX_LISTED_PATHS = 10


class Named(Protocol):
    """An entry, parsed or as the index knows it."""

    @property
    def path(self) -> str: ...
    @property
    def title(self) -> str: ...


def find_current(session: Session, name: str, view: View) -> Iterator[str]:
    """Yield the path of the one entry in view that has this file name or title, if there is one."""
    if session.caller.is_at_a_terminal:
        yield from find_among(name, session.index.files(view, (*layout.AREAS, layout.UNFILED)))


def find_among(name: str, entries: Iterable[Named]) -> list[str]:
    """Return the path of the entry with this file name or title, in a list. Refuse a name of several."""
    wanted = name.strip().casefold()
    paths = [entry.path for entry in entries if wanted in _names_of(entry)]
    if len(paths) > 1:
        message = f"{len(paths)} entries are called {name[:ECHOED_CHARS]!r}."
        raise UsageError(message, f"Name one by its path: {', '.join(paths[:_MAX_LISTED_PATHS])}.")
    return paths


def _names_of(entry: Named) -> set[str]:
    file_name = entry.path.rpartition("/")[2].casefold()
    return {file_name, file_name.removesuffix(".md"), entry.title.casefold()} - {""}
