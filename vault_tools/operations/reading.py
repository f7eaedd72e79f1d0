"""Whole files, as they are on disk or as they once were."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import UsageError, VaultError
from vault_tools.operations import locating
from vault_tools.operations.premises import Premises
from vault_tools.operations.requests import AllProjects, Arg, AsOf, Budget, Request, SectionName
from vault_tools.operations.results import CheckState, Recalled, capped
from vault_tools.operations.session import Session
from vault_tools.vault import documents, layout, limits, scan
from vault_tools.vault.documents import Document
from vault_tools.vault.sections import Section
from vault_tools.vault.visibility import View, visible


@dataclass(frozen=True)
class File:
    path: str
    revision: str
    title: str
    kind: str
    text: str
    section: str | None = None
    check: CheckState | None = None
    check_detail: str | None = None


@dataclass(frozen=True)
class Files(Recalled):
    files: list[File]


@dataclass(frozen=True)
class Read(Request[Files]):
    path: Annotated[str | None, Arg("a path, id or key; without one, the project's guidance", "PATH")] = None
    _: KW_ONLY
    section: SectionName = None
    at: Annotated[str | None, Arg("an earlier version: its number in `history`, or a commit", "VERSION")] = (
        None
    )
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def read(session: Session, request: Read) -> Files:
    premises = Premises(session)
    if request.path is None:
        if request.at or request.section:
            raise UsageError("--at and --section need a path.", "Name the entry to read.")
        view = session.view(request.all, request.as_of)
        listed = guidance_paths(session, view)
        kept = capped(loaded(session, view, listed), lambda entry: len(entry.text), request.budget, skips=50)
        return Files([file_of(entry, None, premises) for entry in kept], omitted=len(listed) - len(kept))
    view = session.given_view(request.all, request.as_of)
    if not session.vault.root.is_dir():
        return Files([])
    if request.at is None:
        found = locating.locate(session, request.path, view, request.section)
        return Files([file_of(found.document, found.section, premises)])

    from vault_tools.operations.past import Past

    name, section = locating.split_section(request.path, request.section)
    old, _ = Past(session, name, view).version(request.at)
    return Files([file_of(old, locating.section_of(old, section), premises)])


def guidance_paths(session: Session, view: View) -> list[str]:
    """Pinned entries first, then the project's, then the global ones that the project does not overrule."""
    cards = session.library.cards(view, layout.GUIDANCE)
    present = {card.path for card in cards}

    def overruled(path: str) -> bool:
        key = layout.preference_key(path) if path.startswith("global/") and not view.all_projects else None
        return bool(key and view.slug and layout.preference_path(view.slug, key) in present)

    cards.sort(key=lambda card: (not card.pinned, card.path.startswith("global/"), card.path))
    return [card.path for card in cards if not overruled(card.path)]


def paths_in(session: Session, view: View, areas: Collection[str]) -> list[str]:
    """From the disk and not the index: every file in the folders that `view` can see into, hidden or not."""
    root = session.vault.root
    return sorted(
        path for folder in scan.folders(root, view, areas) for path, _ in scan.markdown(root, folder)
    )


def readable(session: Session, paths: Iterable[str]) -> Iterator[Document]:
    """One bad file never stops a read; `doctor` reports it."""
    for path in paths:
        try:
            entry = documents.load(session.vault.root, path)
        except VaultError:
            continue
        yield entry


def loaded(session: Session, view: View, paths: Iterable[str]) -> Iterator[Document]:
    """The files that are still readable and in view now that they are opened."""
    return (entry for entry in readable(session, paths) if visible(view, entry.path, entry.standing))


def file_of(entry: Document, section: Section | None, premises: Premises) -> File:
    """A file is as sound as its least sound section."""
    checks = dict.fromkeys(part.check for part in ([section] if section else entry.sections))
    verdicts = [premises.test(entry.path, check) for check in checks]
    state, detail = min(verdicts, key=lambda verdict: ("fails", "unchecked", "holds", None).index(verdict[0]))
    text = entry.text[section.start : section.end] if section else entry.text
    shown = section or entry
    return File(
        entry.path, entry.revision, shown.title, shown.kind, text, section and section.name, state, detail
    )
