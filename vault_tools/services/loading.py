"""Lists and loads entries from disk, with or without the check of visibility."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from vault_tools.core.results import CheckState
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.search.results import IndexedFile
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import layout, preference_override, scan
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section
from vault_tools.vault.visibility import View, visible

if TYPE_CHECKING:
    from vault_tools.core.entry_results import File

_WORST_STATE_FIRST = ("fails", "unchecked", "holds", None)


def guidance_paths(session: Session, view: View) -> list[str]:
    """Return the paths of `guidance_files`."""
    return [file.path for file in guidance_files(session, view)]


def guidance_files(session: Session, view: View) -> list[IndexedFile]:
    """Return the guidance in force: pinned entries, the project's, global ones, the team's.

    A view of all projects keeps every global preference, since some project may not override it.
    """
    files = session.index.files(view, layout.GUIDANCE)
    files.sort(key=lambda file: (not file.pinned, file.path.startswith("global/"), file.path))
    files.sort(key=lambda file: layout.is_team(file.path))
    if view.all_projects:
        return files
    overridden = preference_override.overridden([file.path for file in files])
    return [file for file in files if file.path not in overridden]


def paths_in(session: Session, view: View, areas: Collection[str]) -> list[str]:
    """Return the path of every file, hidden or not, in the folders of `areas` that `view` can see into.

    They come from the disk, and not from the index.
    """
    root = session.vault.root
    paths: list[str] = []
    for folder in scan.folders(root, view, areas):
        paths += [path for path, _ in scan.markdown(root, folder)]
    return sorted(paths)


def load_unfiltered(session: Session, paths: Iterable[str]) -> Iterator[Document]:
    """Yield the files that can be read, whether or not they may be shown.

    One bad file never stops a read; `doctor` reports it.
    """
    for path in paths:
        try:
            entry = documents.load(session.root_of(path), path)
        except VaultError:
            continue
        yield entry


def load_visible(session: Session, view: View, paths: Iterable[str]) -> Iterator[Document]:
    """Yield the files that can be read, and that are still in view now that they are opened."""
    for entry in load_unfiltered(session, paths):
        if visible(view, entry.path, entry.access):
            yield entry


def load_by_path(session: Session, view: View, paths: Iterable[str]) -> dict[str, Document]:
    """Return the visible files by path. Each is parsed once, though the hits in a long one repeat it."""
    return {entry.path: entry for entry in load_visible(session, view, dict.fromkeys(paths))}


def to_file_result(entry: Document, section: Section | None, premises: PremiseTester) -> "File":
    """Return an entry, or one section of it, as a read shows it."""
    # Hooks and writes import this module, and building the classes of results would slow them.
    from vault_tools.core.entry_results import File

    if section is None:
        state, detail = _test_every_section(entry, premises)
        return File(
            path=entry.path,
            revision=entry.revision,
            title=entry.title,
            kind=entry.kind,
            text=entry.text,
            check=state,
            check_detail=detail,
        )
    state, detail = premises.test(entry.path, section.check)
    return File(
        path=entry.path,
        revision=entry.revision,
        title=section.title,
        kind=section.kind,
        text=entry.text[section.start : section.end],
        section=section.name,
        check=state,
        check_detail=detail,
    )


def _test_every_section(entry: Document, premises: PremiseTester) -> tuple[CheckState | None, str | None]:
    """Return the worst state among a file's premises, and its reason."""
    reasons: dict[CheckState | None, str | None] = {}
    for check in dict.fromkeys(section.check for section in entry.sections):
        state, reason = premises.test(entry.path, check)
        reasons.setdefault(state, reason)
    worst = min(reasons, key=_WORST_STATE_FIRST.index)
    return worst, reasons[worst]
