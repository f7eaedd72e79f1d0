"""`memory read`: show whole files, as they are or as they once were."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.entry_results import Files
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Request, SectionName
from vault_tools.core.results import capped
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.learning import usage
from vault_tools.services import loading, lookup
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.vault import limits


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
    found = _files(session, request)
    usage.note(session.vault, [file.path for file in found.files])
    return found


def _files(session: Session, request: Read) -> Files:
    premises = PremiseTester(session)
    if request.path is None:
        if request.at or request.section:
            raise UsageError("--at and --section need a path.", "Name the entry to read.")
        view = session.view(request.all, request.as_of)
        listed = loading.guidance_paths(session, view)
        kept = capped(
            load_visible(session, view, listed), lambda entry: len(entry.text), request.budget, skips=50
        )
        return Files(
            [loading.file_of(entry, None, premises) for entry in kept], omitted=len(listed) - len(kept)
        )
    view = session.lenient_view(request.all, request.as_of)
    if not session.vault.root.is_dir():
        return Files([])
    if request.at is None:
        found = lookup.locate(session, request.path, view, request.section)
        return Files([loading.file_of(found.document, found.section, premises)])

    from vault_tools.services.versions import EntryHistory

    name, section = lookup.split_section(request.path, request.section)
    old, _ = EntryHistory(session, name, view).version(request.at)
    return Files([loading.file_of(old, lookup.section_of(old, section), premises)])
