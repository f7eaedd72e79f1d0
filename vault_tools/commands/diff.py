"""`memory diff`: compare two versions of an entry."""

import difflib
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, NamedTuple

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Entry, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services.versions import VERSION_HELP, EntryHistory
from vault_tools.vault import limits
from vault_tools.vault.revisions import NEW, revision_of


@dataclass(frozen=True)
class Difference(Recalled):
    """A unified diff, which is empty if the versions are the same."""

    path: str
    diff: str

    def blocks(self) -> Iterator[Block]:
        if self.diff:
            yield Quote(self.path, (), self.diff, is_diff=True)
        else:
            yield Line("They are the same.")


@dataclass(frozen=True)
class Diff(Request[Difference]):
    """An entry and the two versions to compare."""

    path: Entry
    a: Annotated[str | None, Arg(f"{VERSION_HELP}; without one, the last change is shown", "A")] = None
    b: Annotated[str, Arg("a version, as for the first; by default `now`", "B")] = "now"
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


class _Side(NamedTuple):
    """One of the two versions that are compared."""

    name: str
    lines: list[str]


_NO_FILE = _Side("none", [])


def diff(session: Session, request: Diff) -> Difference:
    """Return what fits the budget of the diff from version A to version B, or of the last change."""
    past = EntryHistory(session, request.path, session.lenient_view(request.all, request.as_of))
    if request.a is not None:
        old = _read_side(past, request.a)
        new = _read_side(past, request.b)
    elif request.b == "now":
        old, new = _read_last_change(past)
    else:
        raise UsageError("The second version was given without the first.", "Pass both, or neither.")
    lines = list(
        difflib.unified_diff(
            old.lines,
            new.lines,
            fromfile=f"{past.path}@{old.name}",
            tofile=f"{past.path}@{new.name}",
            lineterm="",
        )
    )
    kept = capped(lines, len, request.budget)
    return Difference(path=past.path, diff="\n".join(kept), omitted=len(lines) - len(kept))


def _read_last_change(past: EntryHistory) -> tuple[_Side, _Side]:
    """Return the entry before and after the last change to its text, which may be a hand edit."""
    revisions = {str(number): step.after for number, step in enumerate(past.steps, 1)}
    latest = revision_of(past.on_disk)
    new = _NO_FILE if latest == NEW else _read_side(past, "now")
    for version, revision in reversed(revisions.items()):
        if revision != latest:
            old = _NO_FILE if revision == NEW else _read_side(past, version)
            return old, new
    return _NO_FILE, new


def _read_side(past: EntryHistory, version: str) -> _Side:
    text = past.find_version(version).entry.text
    return _Side(version, text.removesuffix("\n").split("\n"))
