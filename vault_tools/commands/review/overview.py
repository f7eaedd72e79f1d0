"""`memory review`: show the candidates that wait, and the guidance that changed without a review."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.requests import Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.local import review_marker
from vault_tools.services import inbox, retirements, team_review
from vault_tools.services.inbox import Waiting
from vault_tools.services.team_review import WorkingVersion
from vault_tools.vault import layout, limits, pending_erasure
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault


@dataclass(frozen=True)
class DirectChange:
    """A change to guidance that did not pass through the inbox."""

    path: str
    subject: str


@dataclass(frozen=True)
class ReviewOverview(Recalled):
    """What there is to review, as of `commit`."""

    workspace: str
    commit: str
    candidates: list[Waiting]
    captured: list[DirectChange]
    team: list[WorkingVersion] = field(default_factory=list)

    def blocks(self) -> Iterator[Block]:
        yield from inbox.candidate_blocks(self.candidates)
        if self.candidates:
            advice = "Decide with `memory review accept|reject PATH`, or run `memory review` at a terminal."
            yield Line(advice, "dim")
        for version in self.team:
            yield from team_review.version_blocks(version)
        if self.team:
            yield Line("`memory review accept PATH --base REVISION --here` puts one in force for you.", "dim")
        if self.captured:
            yield Line("Changed directly since the last review (`memory review done` marks these as seen):")
            yield Table(("what", "path"), [(change.subject, change.path) for change in self.captured])


@dataclass(frozen=True, kw_only=True)
class Review(Request[ReviewOverview]):
    """The options of `memory review`."""

    budget: Budget = limits.OUTPUT_CHARS


def overview(session: Session, request: Review) -> ReviewOverview:
    """Propose retiring the entries whose premise fails, then return all that there is to review."""
    vault = session.vault
    versions = team_review.waiting_versions(session)
    shown_versions = capped(versions, lambda version: len(version.text), request.budget)
    omitted = len(versions) - len(shown_versions)
    if not vault.has_history:
        return ReviewOverview(
            workspace=vault.workspace,
            commit="",
            candidates=[],
            captured=[],
            team=shown_versions,
            omitted=omitted,
        )
    retirements.offer_failed_premises(session)
    repository = Repository(vault.root)
    head = repository.head_id()
    waiting = inbox.waiting_candidates(session, everywhere=True)
    changes = _find_direct_changes(vault, repository)
    shown_candidates = inbox.describe_within_budget(waiting, request.budget)
    shown_changes = capped(changes, lambda change: len(change.path + change.subject), request.budget)
    return ReviewOverview(
        workspace=vault.workspace,
        commit=head,
        candidates=shown_candidates,
        captured=shown_changes,
        team=shown_versions,
        omitted=omitted + len(waiting) - len(shown_candidates) + len(changes) - len(shown_changes),
    )


def _find_direct_changes(vault: Vault, repository: Repository) -> list[DirectChange]:
    """Return the latest direct change to each entry since the last `review done`, newest first."""
    being_erased = pending_erasure.withheld_paths(vault.root)
    latest: dict[str, DirectChange] = {}
    for message, paths in history.commits_since(repository, review_marker.last_seen(vault)):
        if message.review:
            continue
        for path in paths:
            if layout.is_guidance(path) and path not in being_erased:
                latest.setdefault(path, DirectChange(path, message.subject))
    return list(latest.values())
