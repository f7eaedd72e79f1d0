"""Puts candidates into the inbox, and withdraws outdated ones.

`plan` decides what is queued, for every caller. `enqueue` writes that as a commit of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.blocks import Block, Line
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.vault import layout, naming, paths, pending_erasure
from vault_tools.vault.change import Change
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Candidate, Offer
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW


@dataclass(frozen=True)
class Proposed:
    """A candidate that has just been queued."""

    id: str
    path: str
    title: str
    action: str
    target: str


class Queued(NamedTuple):
    """What becomes of one offer."""

    entry: Document
    # The new candidate, or the waiting or rejected one that stands in its way.
    candidate: Candidate
    # Writes the candidate's file, if it is new.
    change: Change | None

    @property
    def is_new(self) -> bool:
        """Whether the offer becomes a candidate of its own."""
        return self.change is not None

    @property
    def was_rejected(self) -> bool:
        """Whether a person has turned the same down before."""
        return layout.area_of(self.candidate.file.path) == layout.RECORDS


def plan(session: Session, offers: Sequence[Offer]) -> list[Queued]:
    """Return what becomes of each offer, and write nothing. What waits, or was rejected, is not queued again.

    A caller that goes on to write the changes holds the lock.
    """
    root = session.vault.root
    # Candidates that ask for the same have one rejection path.
    waiting: defaultdict[str, list[Candidate]] = defaultdict(list)
    targets = set()
    for other in candidates.waiting(root):
        waiting[candidates.rejection_path(other)].append(other)
        targets.add(other.proposal.target)

    planned = []
    for entry, proposal in offers:
        if proposal.action == "add" and not layout.preference_key(proposal.target):
            proposal = proposal._replace(target=naming.free_path(root, proposal.target, targets))
        candidate, data = candidates.make(entry, proposal)
        rejection_path = candidates.rejection_path(candidate)
        alike = waiting[rejection_path]
        earlier = _read_rejection(session, rejection_path) or _find_same(candidate, alike)
        if earlier:
            planned.append(Queued(entry, earlier, change=None))
        else:
            planned.append(Queued(entry, candidate, Change(candidate.file.path, NEW, data)))
            alike.append(candidate)
            targets.add(proposal.target)
    return planned


def enqueue(
    session: Session, offers: Sequence[Offer], outdated: Sequence[Candidate] = ()
) -> tuple[list[Queued], str]:
    """Queue the offers and withdraw the outdated candidates, in one commit.

    Returns what became of each offer, and the commit: the last one if nothing had to be written.
    An outdated candidate stays if it is offered again, or if a person has reworded it.
    """
    with session.writer.locked() as repository:
        planned = plan(session, offers)
        offered = {queued.candidate.file.path for queued in planned}
        leaving = [old.file for old in outdated if old.is_as_proposed and old.file.path not in offered]
        changes = [queued.change for queued in planned if queued.change]
        changes += map(_plan_removal, leaving)
        if not changes:
            return planned, repository.head_id()
        arriving = [queued.entry for queued in planned if queued.is_new]
        subject = _compose_subject("propose", arriving) if arriving else _compose_subject("withdraw", leaving)
        return planned, session.write(changes, subject, [layout.INBOX], proposes=True)


def offer(session: Session, offers: Sequence[Offer], outdated: Sequence[Candidate] = ()) -> list[Proposed]:
    """Queue what was learned without anyone asking for it, unless proposing is held. Return what is new."""
    if not (offers or outdated) or is_held(session):
        return []
    planned, _ = enqueue(session, offers, outdated)
    return [
        Proposed(
            id=queued.candidate.id,
            path=queued.candidate.file.path,
            title=queued.entry.title,
            action=proposal.action,
            target=proposal.target,
        )
        for queued, (_, proposal) in zip(planned, offers, strict=True)
        if queued.is_new
    ]


def withdraw(session: Session, outdated: Sequence[Candidate], description: str) -> None:
    """Take candidates out of the inbox, reworded or not, and record no rejection."""
    changes = [_plan_removal(candidate.file) for candidate in outdated]
    session.write(changes, f"withdraw: {description}", [layout.INBOX])


def is_held(session: Session) -> bool:
    """Return whether nothing may be learned now: the project is paused, or evidence is being erased."""
    if notice := _describe_pause(session):
        session.warn(notice)
        return True
    return pending_erasure.find(session.vault.root) is not None


def require_not_paused(session: Session) -> None:
    """Refuse an agent's own proposal in a project that the person has paused."""
    if notice := _describe_pause(session):
        hint = f"Carry on without it. The person can run `memory project pause {session.slug} --off`."
        raise VaultError("paused", notice, hint)


def was_rejected(session: Session, offered: Offer) -> bool:
    """Return whether a person has turned down what an offer asks for."""
    candidate, _ = candidates.make(*offered)
    return paths.read(session.vault.root, candidates.rejection_path(candidate)) is not None


def is_known(session: Session, entry: Document) -> bool:
    """Return whether guidance in force already says what `entry` says."""
    from vault_tools.services.conflicts import find_conflicts_before_writing

    fingerprint = entry.sections[0].fingerprint
    if session.index.lookup(session.lenient_view(), layout.GUIDANCE, fingerprint=fingerprint):
        return True
    conflicts = find_conflicts_before_writing(session, entry)
    return any(conflict.relation == "duplicate" for conflict in conflicts)


def proposed_lines(proposed: list[Proposed]) -> Iterator[Block]:
    """Yield the lines that tell a reader about new candidates."""
    for candidate in proposed:
        yield Line(f"Proposed {candidate.path}", "green")
    if proposed:
        yield Line("Nothing is guidance until a person accepts it in `memory review`.", "dim")


def _describe_pause(session: Session) -> str | None:
    """Return the sentence that says that the project is paused, if it is."""
    if session.is_paused:
        return f"The project {session.slug} is paused, so nothing is proposed."
    return None


def _read_rejection(session: Session, path: str) -> Candidate | None:
    data = paths.read(session.vault.root, path)
    return candidates.read(documents.parse(path, data)) if data else None


def _find_same(candidate: Candidate, alike: Sequence[Candidate]) -> Candidate | None:
    """Return the first of the candidates with the same words that is for the same situation too."""
    return next((other for other in alike if not _premises_differ(other, candidate)), None)


def _premises_differ(one: Candidate, other: Candidate) -> bool:
    """Return whether two candidates plainly apply in different situations, which makes them two lessons."""
    from vault_tools.guards.claims import parsed_claim
    from vault_tools.services.conflicts import claim_of

    first = claim_of(one.file, one.file.sections[0])
    second = claim_of(other.file, other.file.sections[0])
    return bool(first and second and parsed_claim.premises_differ(first.reading, second.reading))


def _plan_removal(file: Document) -> Change:
    return Change(file.path, file.revision, None)


def _compose_subject(verb: str, files: Sequence[Document]) -> str:
    if len(files) > 1:
        return f"{verb}: {len(files)} candidates"
    return f"{verb}: {'a sealed entry' if files[0].sealed else files[0].title}"
