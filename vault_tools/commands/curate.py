"""Upkeep that only proposes: merge what repeats, and retire what has expired, failed or gone unused."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import AllProjects, Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.services import queue, retirements, scratch, usage_records
from vault_tools.services.conflict_pairs import conflicting_pairs
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_visible
from vault_tools.services.queue import Offer, Proposed, proposed_lines
from vault_tools.text import dates
from vault_tools.vault import layout, paths, scan
from vault_tools.vault.format import candidates, documents, merging
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.visibility import View, visible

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

    def blocks(self) -> Iterator[Block]:
        if self.suggestions:
            yield Table(
                ("action", "entry", "why"), [(its.action, its.path, its.reason) for its in self.suggestions]
            )
        yield from proposed_lines(self.candidates) if self.candidates else [Line("Nothing was proposed.")]
        if self.stale:
            yield Table(("stale entry", "days unused"), [(its.path, str(its.days)) for its in self.stale])


@dataclass(frozen=True, kw_only=True)
class Curate(Request[Curated]):
    all: AllProjects = False
    dry_run: Annotated[bool, Arg("say what would be proposed, and write nothing")] = False
    as_of: Annotated[str | None, Arg("a dry run, as it would be at this time", "TIME")] = None


def curate(session: Session, request: Curate) -> Curated:
    view = session.lenient_view(request.all or not session.slug, request.as_of, "maintenance")
    if not session.vault.root.is_dir():
        return Curated([], [] if request.dry_run or request.as_of else scratch.keep_useful(session), [])
    listed = [card.path for card in session.index.files(view, layout.GUIDANCE)]
    entries = list(load_visible(session, view, listed))
    stale = _stale(session, view, entries)
    groups = list(islice(_new(session, _findings(session, view, request, entries, stale)), MOST + 1))
    if len(groups) > MOST:
        session.warn("More were found. Run it again once these are reviewed.")
    if len(stale) > _LISTED:
        session.warn(f"{len(stale) - _LISTED} more are stale.")
    offers, proposed = [offer for group in groups[:MOST] for offer in group], []
    if not (request.dry_run or request.as_of):
        usage_records.record_use(session)
        proposed = [*queue.offer(session, offers), *scratch.keep_useful(session)]
    suggestions = [
        Suggestion(proposal.action, proposal.target, proposal.note or "") for _, proposal in offers
    ]
    return Curated(suggestions, proposed, stale[:_LISTED])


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
        e for e in entries if not e.pinned and visible(view._replace(purpose="recall"), e.path, e.access)
    ):
        days = [
            dates.parse(day, end_of_day=True)
            for name in (entry.id, entry.path)
            if (day := last.get(name or ""))
        ]
        written = (root / entry.path).stat().st_mtime if entry.path in edited else changed.get(entry.path)
        moments = [*days, *filter(None, (written, entry.created, entry.access.valid_from))]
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
        if (end := entry.access.valid_until) is not None and end < view.as_of:
            yield [retirements.of(entry, None, f"It expired on {dates.iso(end)[:10]}.", "curate")]
    yield from ([offer] for offer in retirements.failed_premises(session) if offer[1].target in by_path)
    pairs = conflicting_pairs(session, session.view(view.all_projects, request.as_of))
    for pair in (pair for pair in pairs if pair.relation == "duplicate"):
        if pair.a.path in by_path and pair.b.path in by_path:
            yield _merger(*sorted((by_path[pair.b.path], by_path[pair.a.path]), key=lambda e: not e.pinned))
    for its in (its for its in stale if its.days >= RETIRE_DAYS):
        note = f"No machine has used it for {RETIRE_DAYS} days or more."
        yield [retirements.of(by_path[its.path], None, note, "curate")]


def _merger(kept: Document, other: Document) -> list[Offer]:
    """The older entry takes in what the other adds. Only whole entries for the same readers are merged."""
    is_alike = layout.slug_of(kept.path) == layout.slug_of(other.path) and kept.access[1:] == other.access[1:]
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

    taken = {c.proposal.target for c in waiting_candidates(session, everywhere=True)}
    for group in findings:
        targets = {proposal.target for _, proposal in group}
        if targets and not targets & taken and not any(map(is_rejected, group)):
            yield group
            taken |= targets
