"""Carries out a person's decision on candidates, as one commit. `review` and its task share this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllowSecret, Arg, Reason, Request, SectionName, Texts, texts
from vault_tools.core.results import Conflict, Status, Written, outcome_line
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, StaleError, UsageError
from vault_tools.services import lookup, storing
from vault_tools.services.conflicts import find_conflicts
from vault_tools.services.inbox import named_candidates, waiting_candidates
from vault_tools.services.lookup import Located
from vault_tools.services.review_changes import ReviewChanges
from vault_tools.text.phrases import CommandName, phrase
from vault_tools.vault import layout
from vault_tools.vault.format import documents
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW

# Where a decision, and so its undo, may write.
WRITABLE_AREAS = (*layout.GUIDANCE, "logs", layout.INBOX, layout.RECORDS)

# Enough of a commit's id to stay unique in a large vault.
_SHORT_COMMIT_CHARS = 12


@dataclass(frozen=True)
class Outcome:
    """What a decision did with one candidate."""

    candidate_id: str
    path: str
    revision: str
    status: Status


@dataclass(frozen=True)
class Decided(Written):
    """The `outcomes` of one review decision. The other fields describe the first."""

    outcomes: list[Outcome]

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        for outcome in self.outcomes[1:]:
            yield outcome_line(outcome.status, outcome.path, outcome.revision)
        yield Line(f"To take it back: memory review undo {self.commit[:_SHORT_COMMIT_CHARS]}", "dim")


@dataclass(frozen=True)
class ReviewRequest(Request[Decided]):
    """What every decision takes: the candidates that it is about, and a reason."""

    ids: Annotated[Texts, Arg("candidates, by id or path", "ID")] = ()
    _: KW_ONLY
    batch: Annotated[str | None, Arg("all that still wait of one batch: an import's id, or `aim`", "ID")] = (
        None
    )
    base: Annotated[
        Texts, Arg("the revision that was shown; one for each candidate, in order", "REVISION")
    ] = ()
    reason: Reason = ""


@dataclass(frozen=True, kw_only=True)
class Accept(ReviewRequest):
    """A request to accept candidates."""

    target: Annotated[str | None, Arg("write a new entry here, not where it was proposed", "PATH")] = None
    allow_secret: AllowSecret = False


@dataclass(frozen=True, kw_only=True)
class Reject(ReviewRequest):
    """A request to reject candidates."""


@dataclass(frozen=True, kw_only=True)
class Combine(ReviewRequest):
    """A request to merge candidates into an existing entry, or to let them supersede it."""

    target: Annotated[
        str | None, Arg("the existing entry; by default the candidate's own target", "PATH")
    ] = None
    section: SectionName = None
    target_base: Annotated[str | None, Arg("the revision of the target that was shown", "REVISION")] = None
    allow_secret: AllowSecret = False


def accept(session: Session, request: Accept) -> Decided:
    """Do what the candidates propose."""

    def apply(changes: ReviewChanges, candidate: Candidate) -> str:
        return changes.accept(candidate, request.target)

    return _decide(session, "accept", request, apply, request.allow_secret)


def reject(session: Session, request: Reject) -> Decided:
    """Turn the candidates down for good."""
    return _decide(session, "reject", request, ReviewChanges.reject)


def merge(session: Session, request: Combine) -> Decided:
    """Add what the candidates say to an existing entry."""

    def apply(changes: ReviewChanges, candidate: Candidate) -> str:
        return changes.merge(candidate, _locate_existing(session, request, candidate))

    return _decide(session, "merge", request, apply, request.allow_secret)


def supersede(session: Session, request: Combine) -> Decided:
    """Put the candidates in the place of an existing entry."""

    def apply(changes: ReviewChanges, candidate: Candidate) -> str:
        return changes.supersede(candidate, _locate_existing(session, request, candidate))

    return _decide(session, "supersede", request, apply, request.allow_secret)


def chosen_candidates(session: Session, request: ReviewRequest) -> list[Candidate]:
    """Return the candidates that a decision is about, if each is still as the caller saw it."""
    names = texts(request.ids)
    bases = texts(request.base)
    if bool(names) == bool(request.batch):
        command = CommandName(session.command.name)
        message = phrase("{command} needs either the candidates' ids or {--batch}.", command=command)
        raise UsageError(message, "`memory inbox` lists the candidates.")
    if bases and len(bases) != len(names):
        hint = phrase("Pass one {--base} for each.")
        raise UsageError("The candidates and their revisions differ in number.", hint)
    chosen = _find_batch(session, request.batch) if request.batch else named_candidates(session, names)
    if len({candidate.file.path for candidate in chosen}) < len(chosen):
        raise UsageError("A candidate is named twice.", "Name each once.")
    for position, candidate in enumerate(chosen):
        _require_unchanged(candidate, bases[position] if bases else None)
    return chosen


def _decide(
    session: Session,
    verb: str,
    request: ReviewRequest,
    apply: Callable[[ReviewChanges, Candidate], str],
    allow_secret: bool = False,
) -> Decided:
    """Apply one decision to each candidate of a request, and commit all of them or none."""
    # Checked before the lock too: a request that names no candidate must not create a vault by taking it.
    chosen_candidates(session, request)
    with session.writer.locked():
        chosen = chosen_candidates(session, request)
        changes = ReviewChanges(session)
        paths = [apply(changes, candidate) for candidate in chosen]
        entry = _parse_written(changes, paths[0])
        conflicts: list[Conflict] = []
        if entry:
            storing.warn_if_expired(session, entry)
            conflicts = find_conflicts(session, entry, ignoring=changes.by_path)
        commit = session.write(
            list(changes.by_path.values()),
            _compose_subject(verb, chosen),
            WRITABLE_AREAS,
            reason="\n".join([request.reason, *_compose_audit_lines(verb, chosen, paths)]),
            allow_secret=allow_secret,
            review=verb,
        )
    outcomes = [
        _describe_outcome(verb, candidate, path, changes)
        for candidate, path in zip(chosen, paths, strict=True)
    ]
    first = outcomes[0]
    return Decided(
        workspace=session.vault.workspace,
        path=first.path,
        revision=first.revision,
        commit=commit,
        id=entry.id if entry and entry.id else first.candidate_id,
        status=first.status,
        conflicts=conflicts,
        outcomes=outcomes,
    )


def _find_batch(session: Session, batch: str) -> list[Candidate]:
    found = [candidate for candidate in waiting_candidates(session) if candidate.proposal.batch == batch]
    if not found:
        message = f"No candidate of the batch {batch[:ECHOED_CHARS]!r} waits here."
        raise NotFoundError(message, "`memory inbox` shows each imported candidate's batch.")
    return found


def _require_unchanged(candidate: Candidate, base: str | None) -> None:
    """Refuse a candidate that is not at the revision `base`, or, with none given, not as it was proposed."""
    path = candidate.file.path
    revision = candidate.file.revision
    if base is None:
        since = "proposed"
        is_unchanged = candidate.is_as_proposed
    else:
        since = "shown"
        is_unchanged = lookup.expand_revision(base, revision) == revision
    if not is_unchanged:
        hint = phrase(
            "Show it again with `memory inbox {path}`, then pass {--base:{revision}}.",
            path=path,
            revision=revision,
        )
        raise StaleError(f"{path} has changed since it was {since}.", hint, revision)


def _locate_existing(session: Session, request: Combine, candidate: Candidate) -> Located:
    """Return the entry to merge into or supersede: the request's target, or else the candidate's own."""
    proposal = candidate.proposal
    if not request.target and proposal.action == "add":
        command = CommandName(session.command.name)
        message = phrase("{command} needs {--target}, the existing entry.", command=command)
        raise UsageError(message, f"`memory inbox {candidate.file.path}` shows the entries that it touches.")
    view = session.lenient_view(everywhere=not session.slug, purpose="maintenance")
    existing = lookup.locate(session, request.target or proposal.target, view, request.section)
    own_base = None if request.target else proposal.base
    seen = request.target_base or own_base
    lookup.require_base(session, existing.path, seen, existing.document.revision, needed=False)
    return existing


def _parse_written(changes: ReviewChanges, path: str) -> Document | None:
    """Return what the changes write to `path`, if they write anything."""
    change = changes.by_path.get(path)
    return documents.parse(path, change.data) if change and change.data else None


def _compose_subject(verb: str, chosen: Sequence[Candidate]) -> str:
    if len(chosen) > 1:
        return f"{verb}: {len(chosen)} candidates"
    file = chosen[0].file
    return f"{verb}: {'a sealed entry' if file.restricted else file.title}"


def _compose_audit_lines(verb: str, chosen: Sequence[Candidate], paths: Sequence[str]) -> Iterator[str]:
    """Yield a line for each candidate, which tells a reader of `git log` what exactly was decided."""
    for candidate, path in zip(chosen, paths, strict=True):
        file = candidate.file
        yield f"{verb} {file.path} at {file.revision} ({candidate.proposal.action}): {path}"


def _describe_outcome(verb: str, candidate: Candidate, path: str, changes: ReviewChanges) -> Outcome:
    status: Status = "active"
    if verb == "reject":
        status = "rejected"
    elif candidate.proposal.action == "retire":
        status = "retired"
    # A rejection that is on record already is not written again.
    change = changes.by_path.get(path)
    revision = change.revision if change else NEW
    return Outcome(candidate_id=candidate.id, path=path, revision=revision, status=status)
