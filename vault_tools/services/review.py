"""Carries out a person's decision on candidates, as one commit."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllowSecret, Arg, Reason, Request, SectionName, Texts, texts
from vault_tools.core.results import Conflict, Status, Written, outcome_line
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, StaleError, UsageError
from vault_tools.services import lookup, storing
from vault_tools.services.conflicts import find_conflicts
from vault_tools.services.inbox import named_candidates, waiting_candidates
from vault_tools.services.lookup import Located
from vault_tools.services.review_changes import ReviewChanges, batch_note
from vault_tools.vault import layout
from vault_tools.vault.format import documents
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.revisions import revision_of

VERBS = ("accept", "reject", "merge", "supersede")

WRITABLE_AREAS = (*layout.GUIDANCE, "logs", layout.INBOX, layout.RECORDS)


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

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        for outcome in self.outcomes[1:]:
            yield outcome_line(outcome.status, outcome.path, outcome.revision)
        yield Line(f"To take it back: memory review undo {self.commit[:12]}", "dim")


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


def accept(session: Session, request: Accept) -> Decided:
    return _decide(session, "accept", request, lambda changes, one: changes.accept(one, request.target))


def reject(session: Session, request: Reject) -> Decided:
    return _decide(session, "reject", request, ReviewChanges.reject)


def merge(session: Session, request: Combine) -> Decided:
    def apply(changes: ReviewChanges, candidate: Candidate) -> str:
        return changes.merge(candidate, existing_entry(session, request, candidate))

    return _decide(session, "merge", request, apply)


def supersede(session: Session, request: Combine) -> Decided:
    def apply(changes: ReviewChanges, candidate: Candidate) -> str:
        return changes.supersede(candidate, existing_entry(session, request, candidate))

    return _decide(session, "supersede", request, apply)


def _decide(
    session: Session, verb: str, request: Reject, apply: Callable[[ReviewChanges, Candidate], str]
) -> Decided:
    verdicts = ReviewChanges(session)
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
        related: list[Conflict] = find_conflicts(session, entry, written) if entry else []
        title = "a sealed entry" if chosen[0].file.restricted else chosen[0].file.title
        subject = f"{verb}: {title if len(chosen) == 1 else f'{len(chosen)} candidates'}"
        lines = [
            f"{verb} {c.file.path} at {c.file.revision} ({c.proposal.action}): {path}"
            for c, path in zip(chosen, results, strict=True)
        ]
        reason = "\n".join([request.reason, *lines])
        allow_secret = getattr(request, "allow_secret", False)
        commit = session.write(list(verdicts.changes.values()), subject, WRITABLE_AREAS, reason, allow_secret)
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
        problem = f"`{session.command.name}` needs either the candidates' ids or --batch."
        raise UsageError(problem, "`memory inbox` lists the candidates.")
    if bases and len(bases) != len(names):
        raise UsageError("The candidates and their revisions differ in number.", "Pass one --base for each.")
    chosen = _batch(session, request.batch) if request.batch else named_candidates(session, names)
    if len({candidate.file.path for candidate in chosen}) < len(chosen):
        raise UsageError("A candidate is named twice.", "Name each once.")
    for position, candidate in enumerate(chosen):
        path, revision = candidate.file.path, candidate.file.revision
        if lookup.in_full(bases[position], revision) != revision if bases else not candidate.is_as_proposed:
            hint = f"Show it again with `memory inbox {path}`, then pass `--base {revision}`."
            raise StaleError(
                f"{path} has changed since it was {'shown' if bases else 'proposed'}.", hint, revision
            )
    return chosen


def _batch(session: Session, batch: str) -> list[Candidate]:
    found = [c for c in waiting_candidates(session) if c.proposal.note == batch_note(batch)]
    if not found:
        message = f"No candidate of the batch {batch[:100]!r} waits here."
        raise NotFoundError(message, "`memory inbox` shows each imported candidate's batch.")
    return found


def existing_entry(session: Session, request: Combine, candidate: Candidate) -> Located:
    proposal = candidate.proposal
    if not request.target and proposal.action == "add":
        hint = f"`memory inbox {candidate.file.path}` shows the entries that it touches."
        raise UsageError(f"`{session.command.name}` needs --target, the existing entry.", hint)
    view = session.lenient_view(not session.slug, purpose="maintenance")
    other = lookup.locate(session, request.target or proposal.target, view, request.section)
    seen = request.target_base or (None if request.target else proposal.base)
    lookup.checked_base(session, other.path, seen, other.document.revision, needed=False)
    return other
