"""Finds and describes the candidates that wait."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vault_tools.core.blocks import Block, Line, Quote, place
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault.format import candidates
from vault_tools.vault.format.candidates import Candidate

RELATIONS = {
    "target": "it would change",
    "similar": "it resembles",
    "duplicate": "it repeats",
    "contradicts": "it contradicts",
    "refines": "it refines",
}


@dataclass(frozen=True)
class Related:
    """An entry to hold against a candidate. Besides a conflict, `relation` may be `target` or `similar`."""

    path: str
    section: str | None
    revision: str
    relation: str
    text: str


@dataclass(frozen=True)
class Waiting:
    id: str
    path: str
    revision: str
    kind: str
    title: str
    text: str
    action: str
    target: str
    source: str | None
    evidence: list[str]
    note: str | None
    related: list[Related] = field(default_factory=list)


def waiting_candidates(session: Session, everywhere: bool = False) -> list[Candidate]:
    """With no project named, the whole workspace's."""
    waiting = _waiting(session)
    return [c for c in waiting if everywhere or not session.slug or c.proposal.slug in (None, session.slug)]


def named_candidates(session: Session, names: Sequence[str], everywhere: bool = False) -> list[Candidate]:
    waiting, found = _waiting(session), []
    for name in names:
        matches = [c for c in waiting if name.removeprefix("./") in (c.id, c.file.path)]
        if not matches:
            message = f"No candidate {name[:200]!r} waits in the workspace {session.vault.workspace}."
            raise NotFoundError(message, "`memory inbox` lists those that do.")
        if len(matches) > 1:
            raise UsageError(f"Several candidates have the id {name}.", "Name one by its path.")
        if session.slug and not everywhere and matches[0].proposal.slug not in (None, session.slug):
            message = f"The candidate {name} belongs to another project than {session.slug}."
            raise VaultError(
                "wrong_scope", message, "Decide on it from its own project, or in `memory review`."
            )
        found += matches
    return found


def describe_candidate(candidate: Candidate, related: Sequence[Related] = ()) -> Waiting:
    file, proposal = candidate.file, candidate.proposal
    hidden = f"Restricted. `memory restricted read {file.path}` shows it." if file.restricted else None
    return Waiting(
        id=candidate.id,
        path=file.path,
        revision=file.revision,
        kind=file.kind,
        title="A restricted entry" if hidden else file.title,
        text=hidden or candidate.text,
        action=proposal.action,
        target=proposal.target,
        source=file.field("source"),
        evidence=[] if hidden else list(file.evidence),
        note=proposal.note,
        related=list(related),
    )


def _waiting(session: Session) -> list[Candidate]:
    """A candidate about an entry repeats its text, so it is withheld once that entry is marked restricted."""
    waiting = candidates.waiting(session.vault.root)
    plain = [c for c in waiting if c.proposal.action != "add" and not c.file.restricted]
    targets = load_unfiltered(session, {c.proposal.target for c in plain})
    restricted = {entry.path for entry in targets if entry.restricted}
    withheld = {c.file.path for c in plain if c.proposal.target in restricted}
    return [c for c in waiting if c.file.path not in withheld]


def candidate_quote(waiting: Waiting) -> Quote:
    plan = f"candidate to {waiting.action} {waiting.target or 'an entry'}"
    facts = (plan, f"id {waiting.id}", f"revision {waiting.revision}")
    return Quote(waiting.path, facts, waiting.text, waiting.note or "")


def related_quote(entry: Related) -> Quote:
    facts = (f"{RELATIONS[entry.relation]} this entry", f"revision {entry.revision}")
    return Quote(place(entry.path, entry.section), facts, entry.text)


def candidate_blocks(listed: list[Waiting]) -> Iterator[Block]:
    """Yield each candidate, followed by the entries that it touches."""
    for waiting in listed:
        yield candidate_quote(waiting)
        yield from map(related_quote, waiting.related)
    if not listed:
        yield Line("The inbox is empty.")
