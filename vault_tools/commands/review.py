"""`memory review`: accept, reject, merge, supersede or reword candidates, and undo a decision."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Arg, Budget, NewText, Request
from vault_tools.core.results import Done, Recalled, Written, capped
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, StaleError, VaultError
from vault_tools.services import (
    confirmations,
    editor,
    entry_changes,
    inbox,
    retirements,
    review,
    storing,
    unsaved_text,
)
from vault_tools.services.confirmations import Question
from vault_tools.services.inbox import Waiting, describe_candidate, named_candidates, waiting_candidates
from vault_tools.services.review import VERBS, WRITABLE_AREAS, Accept, Combine, Decided, Reject
from vault_tools.text.decoding import decode
from vault_tools.vault import layout, limits, pending_erasure, private_files
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Candidate, Proposal
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.writer import Change


@dataclass(frozen=True)
class DirectChange:
    """A change to guidance that did not pass through the inbox."""

    path: str
    subject: str


@dataclass(frozen=True)
class ReviewOverview(Recalled):
    workspace: str
    commit: str
    candidates: list[Waiting]
    captured: list[DirectChange]

    def blocks(self) -> Iterator[Block]:
        yield from inbox.candidate_blocks(self.candidates)
        if self.candidates:
            yield Line(
                "Decide with `memory review accept|reject PATH`, or run `memory review` at a terminal.", "dim"
            )
        if self.captured:
            yield Line("Changed directly since the last review (`memory review done` marks these as seen):")
            yield direct_changes_table(self.captured)


@dataclass(frozen=True, kw_only=True)
class Review(Request[ReviewOverview]):
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class MarkSeen(Request[Done]):
    commit: Annotated[str | None, Arg("only up to this commit", "COMMIT")] = None


def overview(session: Session, request: Review) -> ReviewOverview:
    vault = session.vault
    if not vault.has_history:
        return ReviewOverview(vault.workspace, "", [], [])
    retirements.offer_failed_premises(session)
    repository = Repository(vault.root)
    head, waiting, direct = (
        repository.head_id(),
        waiting_candidates(session, everywhere=True),
        dict[str, DirectChange](),
    )
    withheld = pending_erasure.withheld(vault.root)
    for subject, touched in history.subjects_since(
        repository, private_files.read_json(_marker(session)).get("commit")
    ):
        if subject.removeprefix("undo ").partition(":")[0] not in review.VERBS:
            direct |= {
                path: DirectChange(path, subject)
                for path in touched
                if layout.is_guidance(path) and path not in direct and path not in withheld
            }
    kept = capped(map(describe_candidate, waiting), lambda candidate: len(candidate.text), request.budget)
    listed = capped(direct.values(), lambda change: len(change.path + change.subject), request.budget)
    return ReviewOverview(
        vault.workspace, head, kept, listed, omitted=len(waiting) + len(direct) - len(kept) - len(listed)
    )


def done(session: Session, request: MarkSeen) -> Done:
    with session.writer.locked() as repository, private_files.editing_json(_marker(session)) as marker:
        if request.commit and not (steps := history.steps_of(repository, request.commit)):
            hint = "Pass the `commit` of `memory review --json`, or leave it out to mark everything."
            raise NotFoundError(f"The vault has no commit {request.commit[:100]!r}.", hint)
        marker["commit"] = steps[0].commit if request.commit else repository.head_id()
    return Done("Marked as seen. The next review lists only what is captured from now on.")


def _marker(session: Session) -> Path:
    return session.vault.state / "reviewed.json"


def confirm_accept(session: Session, request: review.Accept) -> Question:
    chosen = review.named_by(session, request)
    parts = [f"Accept this in the workspace {session.vault.workspace}?"]
    for candidate in chosen:
        if candidate.file.restricted:
            raise confirmations.cannot_show_error(candidate.file.path)
        proposal = candidate.proposal
        section = f"#{proposal.section}" if proposal.section else ""
        parts.append(f"{proposal.action.capitalize()} {request.target or proposal.target}{section}:")
        parts.append(candidate.text)
    paths, revisions = [c.file.path for c in chosen], [c.file.revision for c in chosen]
    return Question("\n\n".join(parts), {"ids": paths, "base": revisions, "batch": None})


@dataclass(frozen=True)
class Reword(Request[Written]):
    id: Annotated[str, Arg("a candidate's id or path", "ID")]
    _: KW_ONLY
    content: NewText = None


@dataclass(frozen=True)
class Undo(Request[Done]):
    commit: Annotated[str, Arg("the commit that the decision made", "COMMIT")]


def edit(session: Session, request: Reword) -> Written:
    [candidate] = named_candidates(session, [request.id])
    path = candidate.file.path
    entry_changes.require_unsealed(path, candidate.file.text.encode())
    text = request.content or decode(editor.edited(candidate.text.encode(), path.rpartition("/")[2]), path)
    try:
        return _reworded(session, candidate, text)
    except VaultError as error:
        raise (error if request.content else unsaved_text.keep_text(session, error, text)) from None


def _reworded(session: Session, candidate: Candidate, text: str) -> Written:
    """One that is now marked restricted goes on waiting as a sealed candidate."""
    old, proposal = candidate.file, candidate.proposal
    entry = documents.parse(proposal.target or old.path, text.encode())
    with session.writer.locked():
        if entry.restricted and not entry.doubt and proposal.target and proposal.action != "retire":
            target, _, cipher = storing.encrypt_entry(session, entry, text.encode())
            candidate, data = candidates.make(documents.parse(target, cipher), Proposal("add", target))
            title = "a sealed entry"
            edits = [
                Change(candidate.file.path, NEW, data),
                Change(old.path, old.revision, None, sealing=True),
            ]
            session.warn(f"Git history still holds the plain text of {old.path}.")
        else:
            title, data = entry.title, candidate.reworded(text)
            edits = [Change(old.path, old.revision, data)]
        commit = session.write(edits, f"reword: {title}", [layout.INBOX])
    workspace = session.vault.workspace
    return Written(workspace, edits[0].path, revision_of(data), commit, candidate.id, "candidate", [])


def undo(session: Session, request: Undo) -> Done:
    with session.writer.locked() as repository:
        steps = history.steps_of(repository, request.commit)
        if not steps or steps[0].subject.partition(":")[0] not in VERBS:
            raise NotFoundError(
                f"{request.commit[:100]} is not a review decision.",
                "Pass the commit that the decision printed; `git log` in the vault has it too.",
            )
        back = [Change(step.path, step.after, repository.blob(step.before)) for step in steps]
        if steps[0].subject.startswith("accept") and any(map(_is_decision, back)):
            session.warn("Accepted decisions stay, since the log is never changed.")
            back = [change for change in back if not _is_decision(change)]
        try:
            session.write(back, f"undo {steps[0].subject}", WRITABLE_AREAS, f"Takes back {steps[0].commit}.")
        except StaleError as error:
            message = (
                f"The decision cannot be taken back, since a later change is in the way: {error.message}"
            )
            raise StaleError(message, "Use `memory rollback` or `memory retire`.", error.revision) from None
    return Done(f"Took back {steps[0].subject}")


def _is_decision(change: Change) -> bool:
    path = change.path
    if change.data and layout.area_of(path) == layout.INBOX:
        path = candidates.read(documents.parse(path, change.data)).proposal.target
    return layout.area_of(path) == "logs"


def direct_changes_table(changes: list[DirectChange]) -> Table:
    return Table(("what", "path"), [(change.subject, change.path) for change in changes])


def accept(session: Session, request: Accept) -> Decided:
    return review.accept(session, request)


def reject(session: Session, request: Reject) -> Decided:
    return review.reject(session, request)


def merge(session: Session, request: Combine) -> Decided:
    return review.merge(session, request)


def supersede(session: Session, request: Combine) -> Decided:
    return review.supersede(session, request)
