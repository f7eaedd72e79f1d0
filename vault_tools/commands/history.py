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
from vault_tools.vault.git.history import Step
from vault_tools.vault.revisions import NEW, revision_of

# Enough of a commit to be unique, so that it can be passed to `diff` or `rollback`.
_COMMIT_CHARS = 12
_MINUTE_CHARS = len("2026-03-01T09:30")
# About what a version's number, commit and time take of the budget.
_FIXED_ROW_CHARS = 80


@dataclass(frozen=True)
class Version:
    """One commit that changed the entry. `revision` is `new` where it removed the file."""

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
    """An entry's versions, oldest first."""

    path: str
    versions: list[Version]

    def blocks(self) -> Iterator[Block]:
        if self.versions:
            yield Table(
                columns=("#", "commit", "when (UTC)", "what", "why"),
                rows=[_to_row(version) for version in self.versions],
            )
        else:
            yield Line("It was never committed.")


@dataclass(frozen=True)
class History(Request[Versions]):
    """The entry whose versions are listed."""

    path: Entry
    _: KW_ONLY
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def history(session: Session, request: History) -> Versions:
    """Return an entry's versions. A small budget drops the oldest."""
    past = EntryHistory(session, request.path, session.lenient_view(request.all, request.as_of))
    versions = [_to_version(number, step) for number, step in enumerate(past.steps, 1)]
    committed = versions[-1].revision if versions else NEW
    if revision_of(past.on_disk) != committed:
        session.warn("It has a hand edit that is not committed yet. `memory commit` records it.")
    kept = capped(reversed(versions), _measure_version, request.budget)
    kept.reverse()
    return Versions(path=past.path, versions=kept, omitted=len(versions) - len(kept))


def _to_version(number: int, step: Step) -> Version:
    return Version(
        version=number,
        commit=step.commit,
        revision=step.after,
        path=step.path,
        time=dates.iso(step.time),
        author=step.author,
        subject=step.subject,
        reason=step.reason,
    )


def _measure_version(version: Version) -> int:
    return _FIXED_ROW_CHARS + len(version.subject) + len(version.reason)


def _to_row(version: Version) -> tuple[str, ...]:
    when = version.time[:_MINUTE_CHARS].replace("T", " ")
    return (str(version.version), version.commit[:_COMMIT_CHARS], when, version.subject, version.reason)
