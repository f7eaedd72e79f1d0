"""`memory curate`: propose merging what repeats, narrowing a trigger, and retiring what is outdated."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import AllProjects, Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import curation, narrowing
from vault_tools.search.results import IndexedFile
from vault_tools.services import queue, scratch, trigger_counts, usage_records
from vault_tools.services.conflict_pairs import ConflictingPairs
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_visible
from vault_tools.services.queue import Proposed, proposed_lines
from vault_tools.services.staleness import Stale, find_stale
from vault_tools.vault import layout
from vault_tools.vault.format.candidates import Offer
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View

# More findings than this in one go would bury the inbox.
_MOST_FINDINGS = 20
# How many stale entries the result lists. A warning counts the rest.
_LISTED_STALE = 100

# Offers that belong together: one retirement, or the two halves of a merge.
_Finding = list[Offer]


@dataclass(frozen=True)
class Suggestion:
    """A change that would tidy the guidance."""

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
        """Show the suggestions, what was queued, and the stale entries."""
        if self.suggestions:
            rows: list[tuple[str, ...]] = [
                (suggestion.action, suggestion.path, suggestion.reason) for suggestion in self.suggestions
            ]
            yield Table(("action", "entry", "why"), rows)
        if self.candidates:
            yield from proposed_lines(self.candidates)
        else:
            yield Line("Nothing was proposed.")
        if self.stale:
            yield Table(
                ("stale entry", "days unused"), [(entry.path, str(entry.days)) for entry in self.stale]
            )


@dataclass(frozen=True, kw_only=True)
class Curate(Request[Curated]):
    """The options of `memory curate`."""

    all: AllProjects = False
    dry_run: Annotated[bool, Arg("say what would be proposed, and write nothing")] = False
    as_of: Annotated[str | None, Arg("a dry run, as it would be at this time", "TIME")] = None


def curate(session: Session, request: Curate) -> Curated:
    """Queue candidates that would tidy the guidance, and list the stale entries. No entry is changed."""
    is_dry_run = request.dry_run or bool(request.as_of)
    view = session.lenient_view(request.all or not session.slug, request.as_of, "maintenance")
    if not session.vault.root.is_dir():
        # Scratch notes are kept outside the vault, so there may be some to propose.
        return Curated(
            suggestions=[], candidates=[] if is_dry_run else scratch.propose_useful_notes(session), stale=[]
        )

    files = {file.path: file for file in session.index.files(view, layout.GUIDANCE)}
    stale = find_stale(session, view, files.values())
    findings = _keep_unanswered(session, _collect_findings(session, view, request, files, stale))
    offers = [offer for finding in islice(findings, _MOST_FINDINGS) for offer in finding]
    if next(findings, None):
        session.warn("More were found. Run it again once these are reviewed.")
    if len(stale) > _LISTED_STALE:
        session.warn(f"{len(stale) - _LISTED_STALE} more are stale.")

    proposed = []
    if not is_dry_run:
        usage_records.record_use(session)
        proposed = [*queue.offer(session, offers), *scratch.propose_useful_notes(session)]
    suggestions = [
        Suggestion(action=proposal.action, path=proposal.target, reason=proposal.note or "")
        for _, proposal in offers
    ]
    return Curated(suggestions=suggestions, candidates=proposed, stale=stale[:_LISTED_STALE])


def _collect_findings(
    session: Session, view: View, request: Curate, files: dict[str, IndexedFile], stale: list[Stale]
) -> Iterator[_Finding]:
    """Yield what could be tidied, the surest reasons first. A finding may be empty.

    Opening every entry would take most of the time, so only those that a finding may be about are opened.
    """
    load = partial(load_visible, session, view)
    for entry in load(path for path, file in files.items() if file.access.valid_until is not None):
        yield curation.retire_if_expired(entry, view.as_of)
    yield from _retire_failed(session, files)
    pairs = ConflictingPairs(session, session.view(view.all_projects, request.as_of))
    for newer_path, older_path in pairs.paths("duplicate"):
        if newer_path in files and older_path in files:
            yield from _merge_unchanged(load([older_path, newer_path]), files)
    events = trigger_counts.by_entry(session.vault, files.values())
    for entry in load(path for path in events if events[path]):
        yield narrowing.narrow_if_overridden(entry, events[entry.path])
    days_unused = {unused.path: unused.days for unused in stale}
    for entry in load(days_unused):
        yield curation.retire_if_unused(entry, days_unused[entry.path])


def _retire_failed(session: Session, files: dict[str, IndexedFile]) -> Iterator[_Finding]:
    """Yield the retirement of each of the files whose premise fails."""
    if not any(file.has_check for file in files.values()):
        return
    from vault_tools.services import retirements

    for retirement, proposal in retirements.failed_premises(session):
        if proposal.target in files:
            yield [(retirement, proposal)]


def _merge_unchanged(
    older_and_newer: Iterable[Document], files: dict[str, IndexedFile]
) -> Iterator[_Finding]:
    """Yield the merge of two duplicates, unless one has changed since they were compared."""
    unchanged = [entry for entry in older_and_newer if entry.revision == files[entry.path].revision]
    if len(unchanged) == 2:
        yield curation.merge_duplicates(*unchanged)


def _keep_unanswered(session: Session, findings: Iterable[_Finding]) -> Iterator[_Finding]:
    """Yield the findings that the person has not rejected, and only one open question for each entry."""
    in_question = {candidate.proposal.target for candidate in waiting_candidates(session, everywhere=True)}
    for finding in findings:
        targets = {proposal.target for _, proposal in finding}
        if not targets or targets & in_question:
            continue
        if not any(queue.was_rejected(session, offer) for offer in finding):
            in_question |= targets
            yield finding
