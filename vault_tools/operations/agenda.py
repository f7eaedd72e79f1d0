"""What a review has to cover: the candidates, and what went in without passing the inbox."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.errors import NotFoundError
from vault_tools.operations import inbox, retirements, review
from vault_tools.operations.inbox import Waiting
from vault_tools.operations.requests import Arg, Budget, Request
from vault_tools.operations.results import Done, Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import layout, limits, places, unfinished
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository


@dataclass(frozen=True)
class Direct:
    """A change to guidance that did not pass through the inbox."""

    path: str
    subject: str


@dataclass(frozen=True)
class Agenda(Recalled):
    workspace: str
    commit: str
    candidates: list[Waiting]
    captured: list[Direct]


@dataclass(frozen=True, kw_only=True)
class Review(Request[Agenda]):
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class MarkSeen(Request[Done]):
    commit: Annotated[str | None, Arg("only up to this commit", "COMMIT")] = None


def agenda(session: Session, request: Review) -> Agenda:
    vault = session.vault
    if not vault.has_history:
        return Agenda(vault.workspace, "", [], [])
    retirements.offer_failed_premises(session)
    repository = Repository(vault.root)
    head, waiting, direct = (
        repository.head_id(),
        inbox.in_scope(session, everywhere=True),
        dict[str, Direct](),
    )
    withheld = unfinished.withheld(vault.root)
    for subject, touched in history.subjects_since(
        repository, places.read_json(_marker(session)).get("commit")
    ):
        if subject.removeprefix("undo ").partition(":")[0] not in review.VERBS:
            direct |= {
                path: Direct(path, subject)
                for path in touched
                if layout.is_guidance(path) and path not in direct and path not in withheld
            }
    kept = capped(map(inbox.shown, waiting), lambda candidate: len(candidate.text), request.budget)
    listed = capped(direct.values(), lambda change: len(change.path + change.subject), request.budget)
    return Agenda(
        vault.workspace, head, kept, listed, omitted=len(waiting) + len(direct) - len(kept) - len(listed)
    )


def done(session: Session, request: MarkSeen) -> Done:
    with session.writer.locked() as repository, places.editing_json(_marker(session)) as marker:
        if request.commit and not (steps := history.steps_of(repository, request.commit)):
            hint = "Pass the `commit` of `memory review --json`, or leave it out to mark everything."
            raise NotFoundError(f"The vault has no commit {request.commit[:100]!r}.", hint)
        marker["commit"] = steps[0].commit if request.commit else repository.head_id()
    return Done("Marked as seen. The next review lists only what is captured from now on.")


def _marker(session: Session) -> Path:
    return session.vault.state / "reviewed.json"
