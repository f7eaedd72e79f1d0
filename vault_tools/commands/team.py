"""The `team` commands: trust a repository's lessons, list them, and mute one."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Arg, Budget, Request
from vault_tools.core.results import Done, Recalled, capped
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError
from vault_tools.services import team_review
from vault_tools.services.conflict_pairs import ConflictingPairs
from vault_tools.team import choices
from vault_tools.team.lessons import Standing, TeamLessons
from vault_tools.text.display import counted
from vault_tools.vault import layout, limits
from vault_tools.vault.git import project_repository

_NO_BRANCH = (
    "This repository has no default branch here, so only what you share or accept is in force. "
    "`git remote set-head origin --auto` finds it, once it is fetched."
)


@dataclass(frozen=True)
class TeamLesson:
    """One file of the team's folder. `state` is in force, muted, overridden, unusable or waiting."""

    path: str
    revision: str
    title: str
    state: str
    note: str


@dataclass(frozen=True)
class Team(Recalled):
    """A repository's lessons. Until it is trusted, `untrusted` counts those that are not listed."""

    repository: str
    trusted: bool
    branch: str | None
    untrusted: int
    lessons: list[TeamLesson]

    def blocks(self) -> Iterator[Block]:
        if self.trusted:
            yield Line(
                f"You trust the lessons of {self.repository}, as {self.branch or 'no branch'} has them."
            )
        elif self.untrusted:
            yield Line(f"{self.repository} is not trusted. Not in use: {counted(self.untrusted, 'lesson')}.")
            yield Line(f"Read them in {layout.TEAM}/, and then run `memory team trust --here`.", "dim")
        else:
            yield Line(f"{self.repository} is not trusted, so only what you shared is in force.")
        if self.lessons:
            yield Table(
                columns=("state", "path", "title", "note"),
                rows=[(lesson.state, lesson.path, lesson.title, lesson.note) for lesson in self.lessons],
            )
        elif self.trusted:
            yield Line("There are none yet. `memory share PATH` adds one.")


@dataclass(frozen=True, kw_only=True)
class ListLessons(Request[Team]):
    """The request of `team list` and `team trust`."""

    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True)
class Untrust(Request[Done]):
    """The request of `team untrust`."""


@dataclass(frozen=True)
class Mute(Request[Done]):
    """The request of `team mute`."""

    path: Annotated[str, Arg("a team lesson's path or id", "PATH")]
    _: KW_ONLY
    off: Annotated[bool, Arg("put it in force again")] = False


def trust(session: Session, request: ListLessons) -> Team:
    """Put the lessons of the repository's default branch in force, now and as they change."""
    checkout = team_review.require_repository(session)
    with choices.editing(session.vault, checkout) as chosen:
        chosen.trusted = True
        chosen.declined = False
        chosen.remote = project_repository.remotes(checkout.root).own
    return list_lessons(session, request)


def untrust(session: Session, request: Untrust) -> Done:
    """Take all of the repository's lessons out of force, and stop telling the person of them."""
    checkout = team_review.require_repository(session)
    with choices.editing(session.vault, checkout) as chosen:
        chosen.trusted = False
        chosen.declined = True
        chosen.accepted.clear()
        chosen.accepted_over.clear()
    return Done(f"No lesson of {checkout.home} is in force now. Its files stay as they are.")


def mute(session: Session, request: Mute) -> Done:
    """Take one lesson out of force for this person, or put it back."""
    path = _find_path(team_review.open_lessons(session), request.path)
    with choices.editing(session.vault, team_review.require_repository(session)) as chosen:
        if request.off:
            chosen.muted = sorted(set(chosen.muted) - {path})
            return Done(f"{path} is no longer muted.")
        chosen.muted = sorted({*chosen.muted, path})
        return Done(f"{path} is muted for you, on this machine.")


def list_lessons(session: Session, request: ListLessons) -> Team:
    """List how each of the repository's lessons stands. Those that are not trusted are only counted."""
    lessons = team_review.open_lessons(session)
    contradictions = _find_contradictions(session)
    listed = [_describe(standing, contradictions) for standing in lessons.standings()]
    untrusted = 0
    if lessons.is_trusted:
        listed += [_describe(standing, {}) for standing in lessons.waiting_standings()]
        if lessons.branch is None:
            session.warn(_NO_BRANCH)
    else:
        untrusted = len({*lessons.reviewed, *lessons.in_working_tree} - {lesson.path for lesson in listed})
        if lessons.choices.trusted:
            session.warn(f"You trusted {lessons.choices.remote}, and this folder now has another remote.")
    # Those that need the person's attention come first, since the budget cuts from the end.
    listed.sort(key=lambda lesson: (lesson.state == "in force" and not lesson.note, lesson.path))
    kept = capped(listed, lambda lesson: len(lesson.path + lesson.title + lesson.note), request.budget)
    return Team(
        repository=str(team_review.require_repository(session).home),
        trusted=lessons.is_trusted,
        branch=lessons.branch.name if lessons.branch else None,
        untrusted=untrusted,
        lessons=kept,
        omitted=len(listed) - len(kept),
    )


def _describe(standing: Standing, contradictions: dict[str, str]) -> TeamLesson:
    version = standing.version
    entry = version.parse_if_usable()
    return TeamLesson(
        path=version.path,
        revision=version.revision,
        title=entry.title if entry else "",
        state=standing.state,
        note=contradictions.get(version.path, standing.note),
    )


def _find_contradictions(session: Session) -> dict[str, str]:
    """Return a note for each of the team's lessons that an entry of the person's own contradicts."""
    if session.team is None:
        return {}
    notes = {}
    for pair in ConflictingPairs(session, session.lenient_view()).load():
        own, other = sorted((pair.a.path, pair.b.path), key=layout.is_team)
        if pair.relation == "contradicts" and layout.is_team(other) and not layout.is_team(own):
            notes[other] = f"It contradicts your {own}, which wins."
    return notes


def _find_path(lessons: TeamLessons, typed: str) -> str:
    """Return the lesson that is named by its path, its path in the folder, or its id."""
    known = {**lessons.in_working_tree, **lessons.reviewed}
    for path in (typed, f"{layout.TEAM}/{typed}"):
        if path in known or path in lessons.choices.muted:
            return path
    for version in known.values():
        entry = version.parse_if_usable()
        if entry and entry.id == typed:
            return version.path
    message = f"The team has no lesson {typed[:ECHOED_CHARS]!r}."
    raise NotFoundError(message, "`memory team list --here` lists them.")
