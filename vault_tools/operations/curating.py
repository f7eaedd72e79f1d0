"""Upkeep that only proposes: merge what repeats, and retire what has expired, failed or gone unused."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from vault_tools.learning import usage
from vault_tools.operations import conflicts, inbox, proposing, reading, retirements, scratch
from vault_tools.operations.inbox import Offer
from vault_tools.operations.proposing import Proposed
from vault_tools.operations.requests import AllProjects, Arg, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import candidates, dates, documents, layout, merging, naming, paths, places, scan
from vault_tools.vault.candidates import Proposal
from vault_tools.vault.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.text import revision_of
from vault_tools.vault.visibility import View, visible
from vault_tools.vault.writer import Change

STALE_DAYS, RETIRE_DAYS = 30, 90
# More than this in one go would bury the inbox.
MOST = 20

_LISTED = 100


@dataclass(frozen=True)
class Stale:
    path: str
    days: int


@dataclass(frozen=True)
class Suggestion:
    action: str
    path: str
    reason: str


@dataclass(frozen=True)
class Curated(Result):
    """`suggestions` are the new ones. Unless it was a dry run, they are among `candidates` too."""

    suggestions: list[Suggestion]
    candidates: list[Proposed]
    stale: list[Stale]


@dataclass(frozen=True, kw_only=True)
class Curate(Request[Curated]):
    all: AllProjects = False
    dry_run: Annotated[bool, Arg("say what would be proposed, and write nothing")] = False
    as_of: Annotated[str | None, Arg("a dry run, as it would be at this time", "TIME")] = None


def curate(session: Session, request: Curate) -> Curated:
    view = session.given_view(request.all or not session.slug, request.as_of, "maintenance")
    if not session.vault.root.is_dir():
        return Curated([], [] if request.dry_run or request.as_of else scratch.keep_useful(session), [])
    listed = [card.path for card in session.library.cards(view, layout.GUIDANCE)]
    entries = list(reading.loaded(session, view, listed))
    stale = _stale(session, view, entries)
    groups = list(islice(_new(session, _findings(session, view, request, entries, stale)), MOST + 1))
    if len(groups) > MOST:
        session.warn("More were found. Run it again once these are reviewed.")
    if len(stale) > _LISTED:
        session.warn(f"{len(stale) - _LISTED} more are stale.")
    offers, proposed = [offer for group in groups[:MOST] for offer in group], []
    if not (request.dry_run or request.as_of):
        record_use(session)
        proposed = [*proposing.offer(session, offers), *scratch.keep_useful(session)]
    suggestions = [
        Suggestion(proposal.action, proposal.target, proposal.note or "") for _, proposal in offers
    ]
    return Curated(suggestions, proposed, stale[:_LISTED])


def record_use(session: Session) -> None:
    """Each machine has a file of its own, so that these records never conflict in a merge."""
    if not (days := usage.here(session.vault)):
        return
    with places.editing_json(session.vault.state / "machine.json") as machine:
        path = f"{usage.FOLDER}/{machine.setdefault('id', naming.new_id())}.md"
    cards = session.library.cards(session.given_view(True, purpose="maintenance"), layout.GUIDANCE)
    with session.writer.locked():
        existing = paths.read(session.vault.root, path)
        earlier = usage.parse((existing or b"").decode(errors="replace"))
        weeks = {name: earlier[name] for card in cards if (name := card.id or card.path) in earlier}
        weeks |= {
            card.id or card.path: usage.week_end(days[card.path]) for card in cards if card.path in days
        }
        if weeks != earlier:
            change = Change(path, revision_of(existing), usage.render(weeks).encode())
            session.write([change], "curate: last-used dates", [usage.FOLDER])


def _stale(session: Session, view: View, entries: list[Document]) -> list[Stale]:
    """Writing an entry counts as using it, and so does coming into force."""
    root, used = session.vault.root, list(usage.here(session.vault).items())
    for path, _ in scan.markdown(root, usage.FOLDER):
        used += usage.parse((paths.read(root, path) or b"").decode(errors="replace")).items()
    last, stale = dict(sorted(used)), []
    repository = Repository(root) if session.vault.has_history else None
    changed = history.last_changes(repository, view.as_of - RETIRE_DAYS * 86_400) if repository else {}
    edited = set(repository.differing() if repository else (entry.path for entry in entries))
    for entry in (
        e for e in entries if not e.pinned and visible(view._replace(purpose="recall"), e.path, e.standing)
    ):
        days = [
            dates.parse(day, end_of_day=True)
            for name in (entry.id, entry.path)
            if (day := last.get(name or ""))
        ]
        written = (root / entry.path).stat().st_mtime if entry.path in edited else changed.get(entry.path)
        moments = [*days, *filter(None, (written, entry.created, entry.standing.valid_from))]
        idle = int((view.as_of - max(moments)) // 86_400) if moments else RETIRE_DAYS
        if idle >= STALE_DAYS:
            stale.append(Stale(entry.path, idle))
    return sorted(stale, key=lambda its: -its.days)


def _findings(
    session: Session, view: View, request: Curate, entries: list[Document], stale: list[Stale]
) -> Iterator[list[Offer]]:
    """Each list belongs together. The surest reasons come first."""
    by_path = {entry.path: entry for entry in entries}
    for entry in entries:
        if (end := entry.standing.valid_until) is not None and end < view.as_of:
            yield [retirements.of(entry, None, f"It expired on {dates.iso(end)[:10]}.", "curate")]
    yield from ([offer] for offer in retirements.failed_premises(session) if offer[1].target in by_path)
    pairs = conflicts.conflicts(
        session, conflicts.Conflicts(all=request.all, as_of=request.as_of, budget=10**9)
    )
    for pair in (pair for pair in pairs.pairs if pair.relation == "duplicate"):
        if pair.a.path in by_path and pair.b.path in by_path:
            yield _merger(*sorted((by_path[pair.b.path], by_path[pair.a.path]), key=lambda e: not e.pinned))
    for its in (its for its in stale if its.days >= RETIRE_DAYS):
        note = f"No machine has used it for {RETIRE_DAYS} days or more."
        yield [retirements.of(by_path[its.path], None, note, "curate")]


def _merger(kept: Document, other: Document) -> list[Offer]:
    """The older entry takes in what the other adds. Only whole entries for the same readers are merged."""
    is_alike = (
        layout.slug_of(kept.path) == layout.slug_of(other.path) and kept.standing[1:] == other.standing[1:]
    )
    if (
        not is_alike
        or kept.problems
        or other.problems
        or merging.obstacle(kept, kept.sections[0], other)
        or other.pinned
        or other.kind == "preference"
        or len(kept.sections) + len(other.sections) > 2
    ):
        return []
    merged = documents.parse(kept.path, merging.merged(kept, kept.sections[0], other).encode())
    offers = [retirements.of(other, None, f"It repeats {kept.path}.", "curate")]
    if merged.text != kept.text:
        offers.insert(
            0, (merged, Proposal("replace", kept.path, kept.revision, note=f"Merges in {other.path}."))
        )
    return offers


def _new(session: Session, findings: Iterator[list[Offer]]) -> Iterator[list[Offer]]:
    """One open question for an entry at a time, and none that the person has already answered."""

    def is_rejected(offer: Offer) -> bool:
        return (
            paths.read(session.vault.root, candidates.rejection_path(candidates.make(*offer)[0])) is not None
        )

    taken = {c.proposal.target for c in inbox.in_scope(session, everywhere=True)}
    for group in findings:
        targets = {proposal.target for _, proposal in group}
        if targets and not targets & taken and not any(map(is_rejected, group)):
            yield group
            taken |= targets
