"""`memory inbox`: list the candidates, or show one beside the entries that it touches."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

from vault_tools.core.blocks import Block
from vault_tools.core.requests import AllProjects, Arg, Budget, Request
from vault_tools.core.results import Recalled
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services.inbox import (
    Related,
    Waiting,
    candidate_blocks,
    describe_candidate,
    describe_within_budget,
    named_candidates,
    waiting_candidates,
)
from vault_tools.services.loading import load_visible
from vault_tools.text.decoding import decode
from vault_tools.vault import layout, limits, paths
from vault_tools.vault.format.candidates import Candidate
from vault_tools.vault.visibility import View


@dataclass(frozen=True)
class Candidates(Recalled):
    """The candidates that wait, or the one that was asked for."""

    candidates: list[Waiting]

    def blocks(self) -> Iterator[Block]:
        return candidate_blocks(self.candidates)


@dataclass(frozen=True)
class Inbox(Request[Candidates]):
    """The arguments of `memory inbox`."""

    id: Annotated[
        str | None, Arg("one candidate's id or path, to show with the entries it touches", "ID")
    ] = None
    _: KW_ONLY
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


def inbox(session: Session, request: Inbox) -> Candidates:
    """Return the waiting candidates, or the named one with its related entries."""
    if request.id:
        [candidate] = named_candidates(session, [request.id], request.all)
        described = describe_candidate(candidate, _find_related(session, candidate))
        if any(entry.relation == "target" for entry in described.related):
            described = replace(described, diff=_diff_target(session, candidate))
        return Candidates([described])
    waiting = waiting_candidates(session, request.all)
    shown = describe_within_budget(waiting, request.budget)
    return Candidates(shown, omitted=len(waiting) - len(shown))


def _diff_target(session: Session, candidate: Candidate) -> str | None:
    """Return what accepting a candidate would do to its target, or None if it cannot be accepted now."""
    import difflib

    from vault_tools.services.review_changes import ReviewChanges

    changes = ReviewChanges(session)
    try:
        target = changes.accept(candidate)
    except VaultError:
        return None
    before = decode(paths.read(session.vault.root, target) or b"", target).splitlines()
    after = decode(changes.by_path[target].data or b"", target).splitlines()
    return "\n".join(difflib.unified_diff(before, after, target, target, lineterm=""))


def _find_related(session: Session, candidate: Candidate) -> list[Related]:
    """Return the candidate's target and the entries that it conflicts with, or else one that it resembles."""
    from vault_tools.services.conflicts import find_conflicts

    proposal = candidate.proposal
    if candidate.file.restricted or not layout.is_guidance(proposal.target):
        return []
    view = session.lenient_view(purpose="maintenance")._replace(slug=proposal.slug or session.slug)
    target = paths.resolve(session.vault.root, proposal.target)
    related = list(_load_related(session, view, target, proposal.section, "target"))
    if proposal.action in ("add", "replace"):
        for conflict in find_conflicts(session, candidate.file._replace(path=proposal.target)):
            related += _load_related(session, view, conflict.path, conflict.section, conflict.relation)
    return related or list(_find_closest(session, view, candidate))


def _find_closest(session: Session, view: View, candidate: Candidate) -> Iterator[Related]:
    """Yield the entry most like the candidate, if alike at all: the likeliest to merge with or supersede."""
    from vault_tools.guards.similar_pairs import resemble

    body = candidate.file.body
    for hit, _ in session.index.neighbours(view._replace(purpose="recall"), body, 1):
        if resemble(hit.text, body):
            yield from _load_related(session, view, hit.path, hit.section, "similar")


def _load_related(
    session: Session, view: View, path: str, section_name: str | None, relation: str
) -> Iterator[Related]:
    """Yield the entry at `path` if it is in view: the named section, or all of it if it has none such."""
    for entry in load_visible(session, view, [path]):
        named = (section for section in entry.sections if section_name and section.name == section_name)
        section = next(named, None)
        text = entry.text[section.start : section.end] if section else entry.body
        yield Related(
            path=path,
            section=section.name if section else None,
            revision=entry.revision,
            relation=relation,
            text=text.strip(),
        )
