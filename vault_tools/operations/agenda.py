"""What a review has to cover: the candidates, failed premises, and what went in without passing the inbox."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.errors import NotFoundError
from vault_tools.guards import branches
from vault_tools.guards.premises import evaluate
from vault_tools.guards.trees import FolderTree
from vault_tools.operations import checks, inbox, proposing, review
from vault_tools.operations.inbox import Waiting
from vault_tools.operations.requests import Arg, Budget, Request
from vault_tools.operations.results import Done, Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, layout, limits, places, projects, unfinished
from vault_tools.vault.candidates import Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.git import checkouts, history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.writer import Change

_FAILED = "Its premise fails on the default branch"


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
    _offer_failed_premises(session)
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


def _offer_failed_premises(session: Session) -> None:
    """Queue a retirement for each; withdraw those whose premise holds again, or whose entry has changed."""
    offers, tested = list(failed_premises(session)), set(_checkouts(session))
    current = {proposal[:4] for _, proposal in offers}
    outdated = [
        Change(candidate.file.path, candidate.file.revision, None)
        for candidate in candidates.waiting(session.vault.root)
        if (candidate.proposal.note or "").startswith(_FAILED)
        and candidate.proposal.slug in tested
        and candidate.proposal[:4] not in current
    ]
    if outdated:
        session.write(outdated, "withdraw: retirements that no longer apply", [layout.INBOX])
    if offers:
        inbox.queue_all(session, offers)


def _checkouts(session: Session) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    here = {str(session.checkout.home): session.slug} if session.checkout and session.slug else {}
    for folder, slug in (here | projects.bindings(session.vault).folders).items():
        if Path(folder).is_dir():
            found.setdefault(slug, []).append(Path(folder))
    return found


def failed_premises(session: Session) -> Iterator[tuple[Document, Proposal]]:
    """A global lesson is never offered: failing in one project says nothing about the others."""
    for slug, folders in _checkouts(session).items():
        view = session.given_view()._replace(slug=slug)
        trees = [tree for tree in map(branches.settled, folders) if tree]
        for entry, section, check in checks.with_checks(session, view) if trees else ():
            # A file that Git ignores, such as .env, is on no branch, and yet the premise holds.
            verdicts = [evaluate(check, tree) for tree in (*trees, *_ignoring(check, folders))]
            if layout.slug_of(entry.path) and all(verdict.state == "fails" for verdict in verdicts):
                yield proposing.retirement(
                    entry, section, f"{_FAILED}: {verdicts[0].detail}.", "premise check"
                )


def _ignoring(check: str, folders: list[Path]) -> list[FolderTree]:
    form, _, subject = check.partition(":")
    path = subject.partition("#")[0].strip()
    return [
        FolderTree(folder)
        for folder in folders
        if form.lower() == "file" and checkouts.is_ignored(folder, path)
    ]
