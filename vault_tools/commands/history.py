"""`memory history`: list the versions of an entry, or the latest changes to all of them."""

import sys
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import PATH_CHARS, AllProjects, Arg, AsOf, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services import timeline
from vault_tools.services.versions import EntryHistory
from vault_tools.text import dates
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits
from vault_tools.vault.git.history import Step
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import View

# Enough of a commit to be unique, so that it can be passed to `diff` or `rollback`.
_COMMIT_CHARS = 12
_MINUTE_CHARS = len("2026-03-01T09:30")
# About what a version's number, commit and time take of the budget.
_FIXED_ROW_CHARS = 80
# About a screenful.
_TIMELINE_CHANGES = 20
# An import may add thousands of files in one commit.
_LISTED_PATHS = 20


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
class TimelineChange:
    """One commit of the timeline. `paths` has the first of the `count` files in view that it changed."""

    commit: str
    time: str
    author: str
    source: str
    subject: str
    reason: str
    paths: list[str]
    count: int


@dataclass(frozen=True)
class Versions(Recalled):
    """An entry's `versions`, or with an empty `path` the timeline's `changes`. Both are oldest first."""

    path: str
    versions: list[Version]
    changes: list[TimelineChange] = field(default_factory=list)
    # Whether the timeline goes back further than its limit.
    has_older: bool = False

    def blocks(self) -> Iterator[Block]:
        if not self.path:
            yield from self._timeline_blocks()
        elif self.versions:
            yield Table(
                columns=("#", "commit", "when (UTC)", "what", "why"),
                rows=[_to_row(version) for version in self.versions],
            )
        else:
            yield Line("It was never committed.")

    def _timeline_blocks(self) -> Iterator[Block]:
        if not self.changes:
            yield Line("No changes yet.")
            return
        yield Table(
            columns=("when (UTC)", "what", "entry", "why"),
            rows=[_to_timeline_row(change) for change in self.changes],
        )
        if self.has_older:
            yield Line(phrase("To see older changes, raise {--limit}."), "dim")


@dataclass(frozen=True)
class History(Request[Versions]):
    """The entry whose versions are listed, or none for the timeline."""

    path: Annotated[
        str | None, Arg("a path, id or key; without one, the latest changes", "PATH", limit=PATH_CHARS)
    ] = None
    _: KW_ONLY
    limit: Annotated[int, Arg("how many of the latest changes at most", "N")] = _TIMELINE_CHANGES
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def history(session: Session, request: History) -> Versions:
    """Return an entry's versions, or else the timeline. A small budget drops the oldest."""
    view = session.lenient_view(request.all, request.as_of)
    if request.path is None:
        return _read_timeline(session, view, request)
    past = EntryHistory(session, request.path, view)
    versions = [_to_version(number, step) for number, step in enumerate(past.steps, 1)]
    committed = versions[-1].revision if versions else NEW
    if revision_of(past.on_disk) != committed:
        session.warn("It has a hand edit that is not committed yet. `memory commit` records it.")
    kept = capped(reversed(versions), _measure_version, request.budget)
    kept.reverse()
    return Versions(path=past.path, versions=kept, omitted=len(versions) - len(kept))


def _read_timeline(session: Session, view: View, request: History) -> Versions:
    commits = timeline.visible_commits(session, view)
    changes = [_to_change(commit) for commit in islice(commits, min(request.limit, sys.maxsize))]
    kept = capped(changes, _measure_change, request.budget)
    kept.reverse()
    has_older = next(commits, None) is not None
    return Versions(path="", versions=[], changes=kept, has_older=has_older, omitted=len(changes) - len(kept))


def _to_change(commit: timeline.VisibleCommit) -> TimelineChange:
    first = commit.steps[0]
    return TimelineChange(
        commit=first.commit,
        time=dates.iso(first.time),
        author=first.author,
        source=first.message.source,
        subject=commit.subject,
        reason=commit.reason,
        paths=[step.path for step in commit.steps[:_LISTED_PATHS]],
        count=len(commit.steps),
    )


def _measure_change(change: TimelineChange) -> int:
    return _FIXED_ROW_CHARS + len(change.subject) + len(change.reason) + sum(map(len, change.paths))


def _to_timeline_row(change: TimelineChange) -> tuple[str, ...]:
    entry = change.paths[0]
    if change.count > 1:
        entry += f" and {change.count - 1} more"
    return (_to_minute(change.time), change.subject, entry, change.reason)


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
    when = _to_minute(version.time)
    return (str(version.version), version.commit[:_COMMIT_CHARS], when, version.subject, version.reason)


def _to_minute(time: str) -> str:
    return time[:_MINUTE_CHARS].replace("T", " ")
