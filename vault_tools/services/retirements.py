"""Proposes that entries whose premise fails be retired. Nothing retires by itself."""

from collections.abc import Iterator
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.guards.premises import default_branch
from vault_tools.guards.premises.evaluation import evaluate
from vault_tools.guards.premises.project_files import FolderTree
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.local import bindings
from vault_tools.services import premise_report, queue
from vault_tools.vault import layout
from vault_tools.vault.format import candidates
from vault_tools.vault.format.candidates import FAILED_PREMISE, Offer, Proposal
from vault_tools.vault.git import project_repository


def offer_failed_premises(session: Session) -> None:
    """Queue a retirement for each failed premise, and withdraw the earlier ones that no longer apply.

    One no longer applies if its premise holds again, or if its entry has changed.
    """
    offers = list(failed_premises(session))
    tested_projects = _group_folders_by_project(session)
    still_due = {_drop_note(proposal) for _, proposal in offers}
    outdated = [
        candidate
        for candidate in candidates.waiting(session.vault.root)
        if candidate.proposal.cause == FAILED_PREMISE
        and candidate.proposal.slug in tested_projects
        and _drop_note(candidate.proposal) not in still_due
    ]
    if outdated:
        queue.withdraw(session, outdated, "retirements that no longer apply")
    if offers:
        queue.enqueue(session, offers)


def failed_premises(session: Session) -> Iterator[Offer]:
    """Yield a retirement for each entry whose premise fails on the default branch of all its checkouts."""
    for slug, folders in _group_folders_by_project(session).items():
        yield from _find_failed_in_project(session, slug, folders)


def _find_failed_in_project(session: Session, slug: str, folders: list[Path]) -> Iterator[Offer]:
    view = session.lenient_view()._replace(slug=slug)
    branches = [tree for tree in map(default_branch.settled_tree, folders) if tree]
    if not branches:
        return
    for entry, section, check in premise_report.find_checks(session, view):
        # That a global lesson fails in one project says nothing about the others.
        if not layout.slug_of(entry.path):
            continue
        results = [evaluate(check, tree) for tree in (*branches, *_find_ignoring_folders(check, folders))]
        if all(result.state == "fails" for result in results):
            note = f"Its premise fails on the default branch: {results[0].detail}."
            yield candidates.retirement(
                entry, section, note=note, source="premise check", cause=FAILED_PREMISE
            )


def _group_folders_by_project(session: Session) -> dict[str, list[Path]]:
    """Return the folders of each project on this machine: the bound ones, and the call's own."""
    slugs: dict[str, str] = {}
    if session.checkout and session.slug:
        slugs[str(session.checkout.home)] = session.slug
    slugs.update(bindings.load(session.vault).folders)
    folders: dict[str, list[Path]] = {}
    for folder, slug in slugs.items():
        if Path(folder).is_dir():
            folders.setdefault(slug, []).append(Path(folder))
    return folders


def _find_ignoring_folders(check: str, folders: list[Path]) -> list[FolderTree]:
    """Return the folders where Git ignores the checked file: a .env is on no branch, and yet exists."""
    path = parse_check(check).file
    if path is None:
        return []
    return [FolderTree(folder) for folder in folders if project_repository.is_ignored(folder, path)]


def _drop_note(proposal: Proposal) -> Proposal:
    """Return what a proposal asks for, whatever words it gives as the reason."""
    return proposal._replace(note=None)
