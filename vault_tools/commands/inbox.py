"""`memory inbox`: list the candidates, or show one beside the entries that it touches."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated

from vault_tools.core.blocks import Block
from vault_tools.core.requests import AllProjects, Arg, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services.inbox import (
    Related,
    Waiting,
    candidate_blocks,
    describe_candidate,
    named_candidates,
    waiting_candidates,
)
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout, limits, paths
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.visibility import View

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Candidates(Recalled):
    candidates: list[Waiting]

    def blocks(self) -> Iterator[Block]:
        return candidate_blocks(self.candidates)


@dataclass(frozen=True)
class Inbox(Request[Candidates]):
    id: Annotated[
        str | None, Arg("one candidate's id or path, to show with the entries it touches", "ID")
    ] = None
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


def inbox(session: Session, request: Inbox) -> Candidates:
    if request.id:
        [candidate] = named_candidates(session, [request.id], request.all)
        return Candidates([describe_candidate(candidate, _related(session, candidate))])
    waiting = waiting_candidates(session, request.all)
    kept = capped(map(describe_candidate, waiting), lambda candidate: len(candidate.text), request.budget)
    return Candidates(kept, omitted=len(waiting) - len(kept))


def _related(session: Session, candidate: Candidate) -> list[Related]:
    from vault_tools.guards.similar_pairs import resemble
    from vault_tools.services.conflicts import find_conflicts

    proposal = candidate.proposal
    if candidate.file.restricted or not layout.is_guidance(proposal.target):
        return []
    touched: list[tuple[str, str | None, str]] = [
        (paths.real(session.vault.root, proposal.target), proposal.section, "target")
    ]
    if proposal.action != "retire":
        found = find_conflicts(session, candidate.file._replace(path=proposal.target))
        touched += [(conflict.path, conflict.section, conflict.relation) for conflict in found]
    view = session.lenient_view(purpose="maintenance")._replace(slug=proposal.slug or session.slug)
    related = list(_texts(session, view, touched))
    if not related:
        # With no verdict the closest entry is still the likeliest one to merge with or supersede.
        near = session.index.neighbours(view._replace(purpose="recall"), candidate.file.body, 1)
        alike = [
            (hit.path, hit.section, "similar") for hit in near if resemble(hit.text, candidate.file.body)
        ]
        related = list(_texts(session, view, alike))
    return related


def _texts(session: Session, view: View, touched: Sequence[tuple[str, str | None, str]]) -> Iterator[Related]:
    for path, name, relation in touched:
        for entry in load_visible(session, view, [path]):
            section = next((section for section in entry.sections if name and section.name == name), None)
            text = entry.text[section.start : section.end] if section else entry.body
            yield Related(path, section and name, entry.revision, relation, text.strip())
