"""`history`, `diff` and `rollback`."""

import difflib
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import VaultError
from vault_tools.operations import locating
from vault_tools.operations.past import Past
from vault_tools.operations.requests import (
    AllProjects,
    Arg,
    AsOf,
    Budget,
    Entry,
    OptionalBase,
    Reason,
    Request,
)
from vault_tools.operations.results import Recalled, Written, capped
from vault_tools.operations.session import Session
from vault_tools.vault import dates, layout, limits
from vault_tools.vault.text import NEW, revision_of

_VERSION = "a number from `history` (1 is the oldest), a commit, or `now`"


@dataclass(frozen=True)
class Version:
    """`revision` is `new` where the commit removed the file."""

    version: int
    commit: str
    revision: str
    path: str
    time: str
    author: str
    subject: str
    reason: str


@dataclass(frozen=True)
class Versions(Recalled):
    path: str
    versions: list[Version]


@dataclass(frozen=True)
class Difference(Recalled):
    path: str
    diff: str


@dataclass(frozen=True)
class History(Request[Versions]):
    path: Entry
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True)
class Diff(Request[Difference]):
    path: Entry
    a: Annotated[str, Arg(_VERSION, "A")]
    b: Annotated[str, Arg("the same; by default `now`", "B")] = "now"
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True)
class Rollback(Request[Written]):
    path: Entry
    version: Annotated[str, Arg(_VERSION, "VERSION")]
    _: KW_ONLY
    base: OptionalBase = None
    reason: Reason = ""


def history(session: Session, request: History) -> Versions:
    past = Past(session, request.path, session.given_view(request.all, request.as_of))
    versions = [
        Version(
            number,
            step.commit,
            step.after,
            step.path,
            dates.iso(step.time),
            step.author,
            step.subject,
            step.reason,
        )
        for number, step in enumerate(past.steps, 1)
    ]
    if revision_of(past.on_disk) != (past.steps[-1].after if past.steps else NEW):
        session.warn("It has a hand edit that is not committed yet. `memory commit` records it.")
    newest = capped(
        versions[::-1], lambda version: 80 + len(version.subject + version.reason), request.budget
    )
    return Versions(past.path, newest[::-1], omitted=len(versions) - len(newest))


def diff(session: Session, request: Diff) -> Difference:
    past = Past(session, request.path, session.given_view(request.all, request.as_of))
    old, new = (
        past.version(typed)[0].text.removesuffix("\n").split("\n") for typed in (request.a, request.b)
    )
    lines = list(
        difflib.unified_diff(old, new, f"{past.path}@{request.a}", f"{past.path}@{request.b}", lineterm="")
    )
    kept = capped(lines, len, request.budget)
    return Difference(past.path, "\n".join(kept), omitted=len(lines) - len(kept))


def rollback(session: Session, request: Rollback) -> Written:
    from vault_tools.operations import storing

    past = Past(session, request.path, session.given_view(purpose="maintenance"))
    if layout.area_of(past.path) not in (*layout.GUIDANCE, layout.README, "imports", "handoffs"):
        raise VaultError(
            "bad_path",
            f"{past.path} is a record, and is never rolled back.",
            "Write a new one, as with `memory log write`.",
        )
    _, data = past.version(request.version)
    reason = f"Back to version {request.version}. {request.reason}"
    base = locating.checked_base(session, past.path, request.base, revision_of(past.on_disk), needed=False)
    return storing.store(session, past.path, base, data, [past.path], reason=reason)
