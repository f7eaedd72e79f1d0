"""A person's decisions on candidates. Each call is one commit, about exactly the bytes that were shown."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import NotFoundError, StaleError, UsageError, VaultError
from vault_tools.operations import changes, conflicts, drafts, editor, inbox, locating, storing
from vault_tools.operations.locating import Located
from vault_tools.operations.requests import (
    AllowSecret,
    Arg,
    NewText,
    Reason,
    Request,
    SectionName,
    Texts,
    texts,
)
from vault_tools.operations.results import Conflict, Done, Status, Written
from vault_tools.operations.session import Session
from vault_tools.operations.verdicts import Verdicts, batch_note
from vault_tools.vault import candidates, documents, layout
from vault_tools.vault.candidates import Candidate, Proposal
from vault_tools.vault.git import history
from vault_tools.vault.text import NEW, decode, revision_of
from vault_tools.vault.writer import Change

VERBS = ("accept", "reject", "merge", "supersede")

_WITHIN = (*layout.GUIDANCE, "logs", layout.INBOX, layout.RECORDS)


@dataclass(frozen=True)
class Outcome:
    candidate_id: str
    path: str
    revision: str
    status: Status


@dataclass(frozen=True)
class Decided(Written):
    """The fields of a write describe the first of `outcomes`."""

    outcomes: list[Outcome]


@dataclass(frozen=True)
class Reject(Request[Decided]):
    ids: Annotated[Texts, Arg("candidates, by id or path", "ID")] = ()
    _: KW_ONLY
    batch: Annotated[str | None, Arg("all that still wait of one import, which prints this id", "ID")] = None
    base: Annotated[
        Texts, Arg("the revision that was shown; one for each candidate, in order", "REVISION")
    ] = ()
    reason: Reason = ""


@dataclass(frozen=True, kw_only=True)
class Accept(Reject):
    target: Annotated[str | None, Arg("write a new entry here, not where it was proposed", "PATH")] = None
    allow_secret: AllowSecret = False


@dataclass(frozen=True, kw_only=True)
class Combine(Reject):
    target: Annotated[
        str | None, Arg("the existing entry; by default the candidate's own target", "PATH")
    ] = None
    section: SectionName = None
    target_base: Annotated[str | None, Arg("the revision of the target that was shown", "REVISION")] = None
    allow_secret: AllowSecret = False


@dataclass(frozen=True)
class Reword(Request[Written]):
    id: Annotated[str, Arg("a candidate's id or path", "ID")]
    _: KW_ONLY
    content: NewText = None


@dataclass(frozen=True)
class Undo(Request[Done]):
    commit: Annotated[str, Arg("the commit that the decision made", "COMMIT")]


def accept(session: Session, request: Accept) -> Decided:
    return _decide(session, request, lambda verdicts, candidate: verdicts.accept(candidate, request.target))


def reject(session: Session, request: Reject) -> Decided:
    return _decide(session, request, Verdicts.reject)


def merge(session: Session, request: Combine) -> Decided:
    return _decide(session, request, lambda verdicts, c: verdicts.merge(c, _other(session, request, c)))


def supersede(session: Session, request: Combine) -> Decided:
    return _decide(session, request, lambda verdicts, c: verdicts.supersede(c, _other(session, request, c)))


def edit(session: Session, request: Reword) -> Written:
    [candidate] = inbox.named(session, [request.id])
    path = candidate.file.path
    changes.require_open(path, candidate.file.text.encode())
    text = request.content or decode(editor.edited(candidate.text.encode(), path.rpartition("/")[2]), path)
    try:
        return _reworded(session, candidate, text)
    except VaultError as error:
        raise (error if request.content else drafts.rescued(session, error, text)) from None


def _reworded(session: Session, candidate: Candidate, text: str) -> Written:
    """One that is now marked restricted goes on waiting as a sealed candidate."""
    old, proposal = candidate.file, candidate.proposal
    entry = documents.parse(proposal.target or old.path, text.encode())
    with session.writer.locked():
        if entry.restricted and not entry.doubt and proposal.target and proposal.action != "retire":
            target, _, cipher = storing.sealed(session, entry, text.encode())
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
            session.write(back, f"undo {steps[0].subject}", _WITHIN, f"Takes back {steps[0].commit}.")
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


def _decide(session: Session, request: Reject, apply: Callable[[Verdicts, Candidate], str]) -> Decided:
    verb, verdicts = session.operation.name.removeprefix("review "), Verdicts(session)
    # A request that names no candidate must not create a vault by taking its lock.
    named_by(session, request)
    with session.writer.locked():
        chosen = named_by(session, request)
        results = [apply(verdicts, candidate) for candidate in chosen]
        verdicts.pin([(candidate.file.path, candidate.file.revision) for candidate in chosen])
        written = {path: change.data for path, change in verdicts.changes.items()}
        entry = documents.parse(results[0], data) if (data := written.get(results[0])) else None
        if entry:
            storing.warn_if_expired(session, entry)
        related: list[Conflict] = conflicts.of_entry(session, entry, written) if entry else []
        title = "a sealed entry" if chosen[0].file.restricted else chosen[0].file.title
        subject = f"{verb}: {title if len(chosen) == 1 else f'{len(chosen)} candidates'}"
        lines = [
            f"{verb} {c.file.path} at {c.file.revision} ({c.proposal.action}): {path}"
            for c, path in zip(chosen, results, strict=True)
        ]
        reason = "\n".join([request.reason, *lines])
        allow_secret = getattr(request, "allow_secret", False)
        commit = session.write(list(verdicts.changes.values()), subject, _WITHIN, reason, allow_secret)
    outcomes = [
        Outcome(c.id, path, revision_of(written.get(path)), _status(verb, c))
        for c, path in zip(chosen, results, strict=True)
    ]
    first = outcomes[0]
    its_id = (entry and entry.id) or chosen[0].id
    return Decided(
        session.vault.workspace, first.path, first.revision, commit, its_id, first.status, related, outcomes
    )


def _status(verb: str, candidate: Candidate) -> Status:
    return (
        "rejected" if verb == "reject" else "retired" if candidate.proposal.action == "retire" else "active"
    )


def named_by(session: Session, request: Reject) -> list[Candidate]:
    """The candidates that a decision is about, each still as the caller saw it."""
    names, bases = texts(request.ids), texts(request.base)
    if bool(names) == bool(request.batch):
        problem = f"`{session.operation.name}` needs either the candidates' ids or --batch."
        raise UsageError(problem, "`memory inbox` lists the candidates.")
    if bases and len(bases) != len(names):
        raise UsageError("The candidates and their revisions differ in number.", "Pass one --base for each.")
    chosen = _batch(session, request.batch) if request.batch else inbox.named(session, names)
    if len({candidate.file.path for candidate in chosen}) < len(chosen):
        raise UsageError("A candidate is named twice.", "Name each once.")
    for position, candidate in enumerate(chosen):
        path, revision = candidate.file.path, candidate.file.revision
        if locating.in_full(bases[position], revision) != revision if bases else not candidate.is_as_proposed:
            hint = f"Show it again with `memory inbox {path}`, then pass `--base {revision}`."
            raise StaleError(
                f"{path} has changed since it was {'shown' if bases else 'proposed'}.", hint, revision
            )
    return chosen


def _batch(session: Session, batch: str) -> list[Candidate]:
    found = [c for c in inbox.in_scope(session) if c.proposal.note == batch_note(batch)]
    if not found:
        message = f"No candidate of the batch {batch[:100]!r} waits here."
        raise NotFoundError(message, "`memory inbox` shows each imported candidate's batch.")
    return found


def _other(session: Session, request: Combine, candidate: Candidate) -> Located:
    proposal = candidate.proposal
    if not request.target and proposal.action == "add":
        hint = f"`memory inbox {candidate.file.path}` shows the entries that it touches."
        raise UsageError(f"`{session.operation.name}` needs --target, the existing entry.", hint)
    view = session.given_view(not session.slug, purpose="maintenance")
    other = locating.locate(session, request.target or proposal.target, view, request.section)
    seen = request.target_base or (None if request.target else proposal.base)
    locating.checked_base(session, other.path, seen, other.document.revision, needed=False)
    return other
