"""The team's lessons as the commands meet them: in the caller's checkout, and waiting for a yes."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Quote, Revision
from vault_tools.core.requests import texts
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError
from vault_tools.local.bindings import Checkout
from vault_tools.services import lookup
from vault_tools.services.review import Accept, Decided, Outcome
from vault_tools.team import choices, versions
from vault_tools.team.lessons import TeamLessons
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document


@dataclass(frozen=True)
class WorkingVersion:
    """A file of the team's folder that differs from the default branch, and so is not in force."""

    path: str
    revision: str
    text: str


@dataclass(frozen=True)
class Accepted(Decided):
    """Working-tree versions that are now in force for this person. The vault has no commit for them."""

    def blocks(self) -> Iterator[Block]:
        for outcome in self.outcomes:
            yield Line(f"{outcome.path} is in force for you, as it is now.", "green")
        yield Line("To take it back: memory team mute PATH --here", "dim")


def require_repository(session: Session) -> Checkout:
    """Return the caller's checkout, which has to be a Git repository."""
    if session.checkout is None:
        message = phrase("{command} needs a repository.", command=CommandName(session.command.name))
        raise UsageError(message, phrase("Pass {--here} or {--pwd}."))
    if not (session.checkout.root / ".git").exists():
        problem = f"{session.checkout.root} is not in a Git repository, so it has no team."
        raise UsageError(problem, "Name a folder of the project's repository.")
    return session.checkout


def open_lessons(session: Session) -> TeamLessons:
    """Return the team's lessons in the caller's repository."""
    return TeamLessons(session.vault, require_repository(session), session.slug)


def waiting_versions(session: Session) -> list[WorkingVersion]:
    """Return the versions that a person could accept. Before they trust the repository there are none."""
    return [
        WorkingVersion(path=entry.path, revision=entry.revision, text=entry.text)
        for entry in _waiting_entries(session)
    ]


def version_blocks(version: WorkingVersion) -> Iterator[Block]:
    """Yield a waiting version with its whole text."""
    facts = ("in your working tree, and not in force", Revision(version.revision))
    yield Quote(heading=version.path, facts=facts, text=version.text)


def names_team_files(request: Accept) -> bool:
    """Return whether a request to accept is about the team's folder, and not about the inbox."""
    return any(map(layout.is_team, texts(request.ids)))


def chosen_entries(session: Session, request: Accept) -> list[Document]:
    """Return the waiting versions that a request names."""
    require_repository(session)
    waiting = {entry.path: entry for entry in _waiting_entries(session)}
    for path in texts(request.ids):
        if path not in waiting:
            message = f"No version of {path[:ECHOED_CHARS]!r} waits in the team's folder."
            hint = "`memory team list --here` shows how its files stand. Accept candidates by themselves."
            raise NotFoundError(message, hint)
    return [waiting[path] for path in texts(request.ids)]


def accept(session: Session, request: Accept) -> Accepted:
    """Put working-tree versions in force for this person, if each is still as they saw it."""
    entries = chosen_entries(session, request)
    bases = texts(request.base)
    for position, entry in enumerate(entries):
        base = bases[position] if position < len(bases) else None
        lookup.require_base(session, entry.path, base, entry.revision)
    record_acceptance(session, entries)
    return Accepted(
        workspace=session.vault.workspace,
        path=entries[0].path,
        revision=entries[0].revision,
        commit="",
        id=entries[0].id,
        status="active",
        conflicts=[],
        outcomes=[Outcome(entry.path, entry.path, entry.revision, "active") for entry in entries],
    )


def record_acceptance(session: Session, entries: list[Document]) -> None:
    """Record that the person has said yes to these versions."""
    reviewed = open_lessons(session).reviewed
    with choices.editing(session.vault, require_repository(session)) as chosen:
        for entry in entries:
            chosen.accept(entry.path, entry.revision, over=versions.revision_in(reviewed, entry.path))


def _waiting_entries(session: Session) -> list[Document]:
    if session.checkout is None or not choices.load(session.vault, session.checkout).allows_any:
        return []
    lessons = TeamLessons(session.vault, session.checkout, session.slug)
    waiting = lessons.waiting()
    if not lessons.is_trusted:
        waiting = [version for version in waiting if version.path in lessons.choices.accepted]
    entries = [version.parse_if_usable() for version in waiting]
    return [entry for entry in entries if entry is not None]
