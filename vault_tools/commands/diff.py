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
    path: str
    diff: str

    def blocks(self) -> Iterator[Block]:
        yield Quote(self.path, (), self.diff, is_diff=True) if self.diff else Line("They are the same.")


@dataclass(frozen=True)
class Diff(Request[Difference]):
    path: Entry
    a: Annotated[str, Arg(VERSION_HELP, "A")]
    b: Annotated[str, Arg("the same; by default `now`", "B")] = "now"
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def diff(session: Session, request: Diff) -> Difference:
    past = EntryHistory(session, request.path, session.lenient_view(request.all, request.as_of))
    old, new = (
        past.version(typed)[0].text.removesuffix("\n").split("\n") for typed in (request.a, request.b)
    )
    lines = list(
        difflib.unified_diff(old, new, f"{past.path}@{request.a}", f"{past.path}@{request.b}", lineterm="")
    )
    kept = capped(lines, len, request.budget)
    return Difference(past.path, "\n".join(kept), omitted=len(lines) - len(kept))
