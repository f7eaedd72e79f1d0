"""Proposes that entries be retired, above all those whose premise fails. Nothing retires by itself."""

from collections.abc import Iterator
from pathlib import Path

from vault_tools.core.session import Session
from vault_tools.guards.premises import default_branch
from vault_tools.guards.premises.evaluation import evaluate
from vault_tools.guards.premises.project_files import FolderTree
from vault_tools.guards.premises.syntax import parse_check
from vault_tools.local import bindings
from vault_tools.services import premise_report, queue
from vault_tools.services.queue import Offer
from vault_tools.vault import layout
from vault_tools.vault.format import candidates, documents, editing
from vault_tools.vault.format.candidates import Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.git import project_repository
from vault_tools.vault.writer import Change

_FAILED = "Its premise fails on the default branch"


def of(entry: Document, section: Section | None, note: str, source: str) -> Offer:
    """Shows what would go: the section, or the whole entry."""
    part = section or entry
    fields = {
        "kind": part.kind,
        "title": f"Retire: {part.title}",
        "source": source,
        "confidentiality": entry.field("confidentiality"),
    }
    shown = editing.under_fields(entry.text[section.start : section.end] if section else entry.body, fields)
    proposal = Proposal("retire", entry.path, entry.revision, section and section.name, note)
    return documents.parse(entry.path, shown.encode()), proposal


def offer_failed_premises(session: Session) -> None:
    """Queue a retirement for each; withdraw those whose premise holds again, or whose entry has changed."""
    offers, tested = list(failed_premises(session)), set(_checkouts(session))
    current = {proposal[:4] for _, proposal in offers}
    outdated = [
        Change(candidate.file.path, candidate.file.revision, None)
        for candidate in candidates.waiting(session.vault.root)
        if (candidate.proposal.note or "").startswith(_FAILED)
        and candidate.proposal.slug in tested
        and candidate.proposal[:4] not in current
    ]
    if outdated:
        session.write(outdated, "withdraw: retirements that no longer apply", [layout.INBOX])
    if offers:
        queue.queue_all(session, offers)


def _checkouts(session: Session) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    here = {str(session.checkout.home): session.slug} if session.checkout and session.slug else {}
    for folder, slug in (here | bindings.bindings(session.vault).folders).items():
        if Path(folder).is_dir():
            found.setdefault(slug, []).append(Path(folder))
    return found


def failed_premises(session: Session) -> Iterator[Offer]:
    """A global lesson is never offered: failing in one project says nothing about the others."""
    for slug, folders in _checkouts(session).items():
        view = session.lenient_view()._replace(slug=slug)
        trees = [tree for tree in map(default_branch.settled, folders) if tree]
        for entry, section, check in premise_report.with_checks(session, view) if trees else ():
            # A file that Git ignores, such as .env, is on no branch, and yet the premise holds.
            verdicts = [evaluate(check, tree) for tree in (*trees, *_ignoring(check, folders))]
            if layout.slug_of(entry.path) and all(verdict.state == "fails" for verdict in verdicts):
                yield of(entry, section, f"{_FAILED}: {verdicts[0].detail}.", "premise check")


def _ignoring(check: str, folders: list[Path]) -> list[FolderTree]:
    path = parse_check(check).file
    if path is None:
        return []
    return [FolderTree(folder) for folder in folders if project_repository.is_ignored(folder, path)]
