"""The inbox: putting candidates in, and looking at them. Only `review` takes them out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Annotated, NamedTuple

from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.operations import reading
from vault_tools.operations.requests import AllProjects, Arg, Budget, Request
from vault_tools.operations.results import Conflict, Recalled, Status, Written, capped
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, documents, layout, limits, naming, paths
from vault_tools.vault.candidates import Candidate, Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.text import NEW, revision_of
from vault_tools.vault.visibility import View

if TYPE_CHECKING:
    from vault_tools.vault.writer import Change

Offer = tuple[Document, Proposal]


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


@dataclass(frozen=True)
class Candidates(Recalled):
    candidates: list[Waiting]


@dataclass(frozen=True)
class Inbox(Request[Candidates]):
    id: Annotated[
        str | None, Arg("one candidate's id or path, to show with the entries it touches", "ID")
    ] = None
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


class Queued(NamedTuple):
    """`path` is the new candidate, or the earlier one or the rejection that stands in its way."""

    id: str
    path: str
    revision: str
    is_new: bool


def inbox(session: Session, request: Inbox) -> Candidates:
    if request.id:
        [candidate] = named(session, [request.id], request.all)
        return Candidates([shown(candidate, _related(session, candidate))])
    waiting = in_scope(session, request.all)
    kept = capped(map(shown, waiting), lambda candidate: len(candidate.text), request.budget)
    return Candidates(kept, omitted=len(waiting) - len(kept))


def queue(session: Session, entry: Document, base: str, related: list[Conflict]) -> Written:
    """Propose one new entry, or a new value of a preference."""
    with session.writer.locked():
        if entry.restricted:
            from vault_tools.operations import storing

            path, _, cipher = storing.sealed(session, entry, entry.text.encode())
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
        return queued, session.write(changes, subject, [layout.INBOX])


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


def in_scope(session: Session, everywhere: bool = False) -> list[Candidate]:
    """With no project named, the whole workspace's."""
    waiting = _waiting(session)
    return [c for c in waiting if everywhere or not session.slug or c.proposal.slug in (None, session.slug)]


def named(session: Session, names: Sequence[str], everywhere: bool = False) -> list[Candidate]:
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


def shown(candidate: Candidate, related: Sequence[Related] = ()) -> Waiting:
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
    targets = reading.readable(session, {c.proposal.target for c in plain})
    restricted = {entry.path for entry in targets if entry.restricted}
    withheld = {c.file.path for c in plain if c.proposal.target in restricted}
    return [c for c in waiting if c.file.path not in withheld]


def _apply_apart(one: Candidate, other: Candidate) -> bool:
    """The same guidance under a plainly different premise is another lesson."""
    from vault_tools.guards.claims import reading as claims
    from vault_tools.operations.conflicts import claim_of

    a, b = (claim_of(its.file, its.file.sections[0]) for its in (one, other))
    return bool(a and b and claims.premises_differ(a.reading, b.reading))


def _related(session: Session, candidate: Candidate) -> list[Related]:
    from vault_tools.guards.pairs import resemble
    from vault_tools.operations import conflicts

    proposal = candidate.proposal
    if candidate.file.restricted or not layout.is_guidance(proposal.target):
        return []
    touched: list[tuple[str, str | None, str]] = [
        (paths.real(session.vault.root, proposal.target), proposal.section, "target")
    ]
    if proposal.action != "retire":
        found = conflicts.of_entry(session, candidate.file._replace(path=proposal.target))
        touched += [(conflict.path, conflict.section, conflict.relation) for conflict in found]
    view = session.given_view(purpose="maintenance")._replace(slug=proposal.slug or session.slug)
    related = list(_texts(session, view, touched))
    if not related:
        # With no verdict the closest entry is still the likeliest one to merge with or supersede.
        near = session.library.neighbours(view._replace(purpose="recall"), candidate.file.body, 1)
        alike = [
            (hit.path, hit.section, "similar") for hit in near if resemble(hit.text, candidate.file.body)
        ]
        related = list(_texts(session, view, alike))
    return related


def _texts(session: Session, view: View, touched: Sequence[tuple[str, str | None, str]]) -> Iterator[Related]:
    for path, name, relation in touched:
        for entry in reading.loaded(session, view, [path]):
            section = next((section for section in entry.sections if name and section.name == name), None)
            text = entry.text[section.start : section.end] if section else entry.body
            yield Related(path, section and name, entry.revision, relation, text.strip())
