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
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.phrases import phrase
from vault_tools.vault import limits

# A long note must not crowd out the entries after it, but nor is every file of a large vault opened.
_MAX_SKIPPED = 50

EarlierVersion = Annotated[
    str | None, Arg("an earlier version: its number in `history`, or a commit", "VERSION")
]


@dataclass(frozen=True)
class Read(Request[Files]):
    """The entry to read, or none for all of the project's guidance."""

    path: Annotated[str | None, Arg("a path, id or key; without one, the project's guidance", "PATH")] = None
    _: KW_ONLY
    section: SectionName = None
    at: EarlierVersion = None
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def read(session: Session, request: Read) -> Files:
    """Return one entry or the project's guidance, and count what is returned as used."""
    if request.path is None:
        found = _read_guidance(session, request)
        record_use = usage.record
    else:
        found = _read_entry(session, request, request.path)
        record_use = usage.record_lookup
    if session.traits.reads_are_uses:
        record_use(session.vault, [file.path for file in found.files])
    return found


def _read_guidance(session: Session, request: Read) -> Files:
    if request.at or request.section:
        raise UsageError(phrase("{--at} and {--section} need a path."), "Name the entry to read.")
    view = session.view(request.all, request.as_of)
    paths = loading.guidance_paths(session, view)
    entries = loading.load_visible(session, view, paths)
    kept = capped(entries, lambda entry: len(entry.text), request.budget, skips=_MAX_SKIPPED)
    premises = PremiseTester(session)
    files = [loading.to_file_result(entry, None, premises) for entry in kept]
    return Files(files, omitted=len(paths) - len(kept))


def _read_entry(session: Session, request: Read, typed: str) -> Files:
    view = session.lenient_view(request.all, request.as_of)
    if not session.vault.root.is_dir() and not view.team:
        return Files([])
    if request.at is None:
        found = lookup.locate(session, typed, view, request.section)
        entry = found.document
        section = found.section
    else:
        from vault_tools.services.versions import EntryHistory

        name, section_name = lookup.split_section(typed, request.section)
        entry = EntryHistory(session, name, view).find_version(request.at).entry
        section = lookup.find_section(entry, section_name)
    return Files([loading.to_file_result(entry, section, PremiseTester(session))])
