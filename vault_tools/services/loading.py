"""Loads entries from disk, with or without the check of visibility."""

from collections.abc import Collection, Iterable, Iterator

from vault_tools.core.entry_results import File
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import layout, scan
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import View, visible


def guidance_paths(session: Session, view: View) -> list[str]:
    """Pinned entries first, then the project's, then the global ones that the project does not overrule."""
    cards = session.index.files(view, layout.GUIDANCE)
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


def load_unfiltered(session: Session, paths: Iterable[str]) -> Iterator[Document]:
    """One bad file never stops a read; `doctor` reports it."""
    for path in paths:
        try:
            entry = documents.load(session.vault.root, path)
        except VaultError:
            continue
        yield entry


def load_visible(session: Session, view: View, paths: Iterable[str]) -> Iterator[Document]:
    """The files that are still readable and in view now that they are opened."""
    return (entry for entry in load_unfiltered(session, paths) if visible(view, entry.path, entry.access))


def file_of(entry: Document, section: Section | None, premises: PremiseTester) -> File:
    """A file is as sound as its least sound section."""
    checks = dict.fromkeys(part.check for part in ([section] if section else entry.sections))
    verdicts = [premises.test(entry.path, check) for check in checks]
    state, detail = min(verdicts, key=lambda verdict: ("fails", "unchecked", "holds", None).index(verdict[0]))
    text = entry.text[section.start : section.end] if section else entry.text
    shown = section or entry
    return File(
        entry.path, entry.revision, shown.title, shown.kind, text, section and section.name, state, detail
    )
