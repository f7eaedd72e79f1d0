"""`memory history`: list the versions of an entry."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import AllProjects, AsOf, Budget, Entry, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services.versions import EntryHistory
from vault_tools.text import dates
from vault_tools.vault import limits
from vault_tools.vault.revisions import NEW, revision_of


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

    def blocks(self) -> Iterator[Block]:
        rows: list[tuple[str, ...]] = [
            (str(v.version), v.commit[:12], v.time[:16].replace("T", " "), v.subject, v.reason)
            for v in self.versions
        ]
        yield (
            Table(("#", "commit", "when (UTC)", "what", "why"), rows)
            if rows
            else Line("It was never committed.")
        )


@dataclass(frozen=True)
class History(Request[Versions]):
    path: Entry
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def history(session: Session, request: History) -> Versions:
    past = EntryHistory(session, request.path, session.lenient_view(request.all, request.as_of))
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
