"""Puts candidates into the inbox, and withdraws outdated ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.results import Conflict, Status, Written
from vault_tools.core.session import Session
from vault_tools.local import bindings
from vault_tools.vault import layout, naming, paths, pending_erasure
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Candidate, Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.writer import Change

Offer = tuple[Document, Proposal]


class Queued(NamedTuple):
    """`path` is the new candidate, or the earlier one or the rejection that stands in its way."""

    id: str
    path: str
    revision: str
    is_new: bool


def queue_entry(session: Session, entry: Document, base: str, related: list[Conflict]) -> Written:
    """Propose one new entry, or a new value of a preference."""
    with session.writer.locked():
        if entry.restricted:
            from vault_tools.services import storing

            path, _, cipher = storing.encrypt_entry(session, entry, entry.text.encode())
            entry, base = documents.parse(path, cipher), NEW
        proposal = Proposal("add" if base == NEW else "replace", entry.path, base)
        [queued], commit = queue_all(session, [(entry, proposal)])
    if not queued.is_new:
        rejected = queued.path.startswith(layout.RECORDS)
        session.warn(
            "It was rejected before, so it is not queued again." if rejected else "It is already waiting."
        )
    status: Status = "candidate" if queued.is_new else "duplicate"
    return Written(session.vault.workspace, queued.path, queued.revision, commit, queued.id, status, related)


def queue_all(session: Session, proposed: Sequence[Offer]) -> tuple[list[Queued], str]:
    """One commit for all that are neither waiting already nor rejected before."""
    with session.writer.locked() as repository:
        queued, changes = prepare(session, proposed)
        if not changes:
            return queued, repository.head_id()
        first = documents.parse(changes[0].path, changes[0].data or b"")
        title = "a sealed entry" if first.sealed else candidates.read(first).file.title
        subject = f"propose: {title if len(changes) == 1 else f'{len(changes)} candidates'}"
        return queued, session.write(changes, subject, [layout.INBOX], proposes=True)


def prepare(session: Session, proposed: Sequence[Offer]) -> "tuple[list[Queued], list[Change]]":
    """The changes that would queue these, for a caller that holds the lock and writes them itself."""
    from vault_tools.vault.writer import Change

    root, queued, changes = session.vault.root, [], []
    waiting, targets = defaultdict[str, list[Candidate]](list), set[str]()
    for other in candidates.waiting(root):
        waiting[candidates.rejection_path(other)].append(other)
        targets.add(other.proposal.target)
    for entry, proposal in proposed:
        if proposal.action == "add" and not layout.preference_key(proposal.target):
            proposal = proposal._replace(target=naming.free_path(root, proposal.target, targets))
        candidate, data = candidates.make(entry, proposal)
        key = candidates.rejection_path(candidate)
        if rejection := paths.read(root, key):
            queued.append(
                Queued(
                    candidates.read(documents.parse(key, rejection)).id, key, revision_of(rejection), False
                )
            )
            continue
        first = next((other for other in waiting[key] if not _apply_apart(other, candidate)), candidate)
        queued.append(Queued(first.id, first.file.path, first.file.revision, first is candidate))
        if first is candidate:
            waiting[key].append(candidate)
            targets.add(proposal.target)
            changes.append(Change(candidate.file.path, NEW, data))
    return queued, changes


def _apply_apart(one: Candidate, other: Candidate) -> bool:
    """The same guidance under a plainly different premise is another lesson."""
    from vault_tools.guards.claims import parsed_claim
    from vault_tools.services.conflicts import claim_of

    a, b = (claim_of(its.file, its.file.sections[0]) for its in (one, other))
    return bool(a and b and parsed_claim.premises_differ(a.reading, b.reading))


@dataclass(frozen=True)
class Proposed:
    """A candidate that has just been queued."""

    id: str
    path: str
    title: str
    action: str
    target: str


def is_held(session: Session) -> bool:
    """Nothing is proposed in a paused project, or from evidence that is being erased."""
    if session.slug in bindings.bindings(session.vault).paused:
        session.warn(f"The project {session.slug} is paused, so nothing is proposed.")
        return True
    return pending_erasure.find(session.vault.root) is not None


def offer(
    session: Session, offers: "Sequence[Offer]", outdated: "Sequence[Candidate]" = ()
) -> list[Proposed]:
    """One commit. What is waiting, or was rejected, is not queued; what a person has reworded stays."""
    if not (offers or outdated) or is_held(session):
        return []
    from vault_tools.vault.writer import Change

    with session.writer.locked():
        queued, changes = prepare(session, offers)
        kept = {its.path for its in queued}
        leaving = [c.file for c in outdated if c.is_as_proposed and c.file.path not in kept]
        new = [
            Proposed(its.id, its.path, entry.title, proposal.action, proposal.target)
            for its, (entry, proposal) in zip(queued, offers, strict=True)
            if its.is_new
        ]
        if changes := [*changes, *(Change(file.path, file.revision, None) for file in leaving)]:
            titles = [its.title for its in new or leaving]
            what = titles[0] if len(titles) == 1 else f"{len(titles)} candidates"
            session.write(
                changes, f"{'propose' if new else 'withdraw'}: {what}", [layout.INBOX], proposes=True
            )
    return new


def is_known(session: Session, entry: "Document") -> bool:
    """Whether guidance in force already says it."""
    from vault_tools.services.conflicts import find_conflicts_before_writing

    same = session.index.lookup(
        session.lenient_view(), layout.GUIDANCE, fingerprint=entry.sections[0].fingerprint
    )
    return bool(same) or any(c.relation == "duplicate" for c in find_conflicts_before_writing(session, entry))


def proposed_lines(candidates: list[Proposed]) -> Iterator[Block]:
    yield from (Line(f"Proposed {candidate.path}", "green") for candidate in candidates)
    if candidates:
        yield Line("Nothing is guidance until a person accepts it in `memory review`.", "dim")
