"""`memory diff`: compare two versions of an entry."""

import difflib
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Quote
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Entry, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services.versions import VERSION_HELP, EntryHistory
from vault_tools.vault import limits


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
    a: Annotated[str, Arg(VERSION_HELP, "A")]
    b: Annotated[str, Arg("the same; by default `now`", "B")] = "now"
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def diff(session: Session, request: Diff) -> Difference:
    """Return the lines of the diff from version A to version B that fit the budget."""
    past = EntryHistory(session, request.path, session.lenient_view(request.all, request.as_of))
    lines = list(
        difflib.unified_diff(
            _read_lines(past, request.a),
            _read_lines(past, request.b),
            fromfile=f"{past.path}@{request.a}",
            tofile=f"{past.path}@{request.b}",
            lineterm="",
        )
    )
    kept = capped(lines, len, request.budget)
    return Difference(path=past.path, diff="\n".join(kept), omitted=len(lines) - len(kept))


def _read_lines(past: EntryHistory, version: str) -> list[str]:
    return past.find_version(version).entry.text.removesuffix("\n").split("\n")
