"""`memory index`: list files without their text: those in view, those retired, or those hidden."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from vault_tools.core.entry_results import Listed, Listing
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Kinds, Request, Tags, has_any_tag
from vault_tools.core.results import capped
from vault_tools.core.session import Session
from vault_tools.core.times import parse_time_option
from vault_tools.errors import UsageError
from vault_tools.search.results import IndexedFile
from vault_tools.services import loading
from vault_tools.services.searching import known_kinds
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout, limits
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View, visible

# A listing is read for its breadth, so it may be longer than other output.
DEFAULT_BUDGET = 4 * limits.OUTPUT_CHARS


@dataclass(frozen=True, kw_only=True)
class Index(Request[Listing]):
    """The arguments of `memory index`."""

    kinds: Kinds = ()
    tags: Tags = ()
    since: Annotated[str | None, Arg("only those created at or after this time", "TIME")] = None
    retired: Annotated[bool, Arg("list what was removed and can be rolled back")] = False
    hidden: Annotated[bool, Arg("list what is expired, not yet valid or withheld, and why")] = False
    rebuild: Annotated[bool, Arg("build the search index anew first")] = False
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = DEFAULT_BUDGET


def index(session: Session, request: Index) -> Listing:
    """List the files that the request asks for, by path."""
    if request.retired and request.hidden:
        raise UsageError(phrase("{--retired} and {--hidden} are different lists."), "Pass one of them.")
    view = session.view(request.all, request.as_of)
    wanted = _Filter(
        kinds=known_kinds(request.kinds) or list(layout.KINDS),
        tags=request.tags,
        since=parse_time_option(request.since, "--since") if request.since else None,
    )
    if request.rebuild:
        session.index.rebuild(view)
    if request.retired:
        files = list(_list_retired(session, view, wanted))
    elif request.hidden:
        files = list(_list_hidden(session, view, wanted))
    else:
        files = list(_list_visible(session, view, wanted))
    files.sort(key=lambda file: file.path)
    shown = capped(files, lambda file: len(file.path) + len(file.title) + len(file.revision), request.budget)
    return Listing(files=shown, omitted=len(files) - len(shown))


class _Filter(NamedTuple):
    """Which files are to be listed."""

    kinds: list[str]
    tags: Tags
    since: float | None

    def accepts(self, session: Session, file: Document | IndexedFile) -> bool:
        if file.kind not in self.kinds or not has_any_tag(self.tags, file.tags):
            return False
        return self.since is None or _find_creation_time(session, file) >= self.since


def _find_creation_time(session: Session, file: Document | IndexedFile) -> float:
    """Return when the file says that it was created, or failing that, when it was last saved."""
    if file.created:
        return file.created
    on_disk = session.vault.root / file.path
    return on_disk.stat().st_mtime if on_disk.exists() else 0


def _list_visible(session: Session, view: View, wanted: _Filter) -> Iterator[Listed]:
    for file in session.file_index.files(view, layout.areas_holding(wanted.kinds)):
        if wanted.accepts(session, file):
            yield Listed(
                path=file.path,
                revision=file.revision,
                title=file.title,
                kind=file.kind,
                id=file.id,
                pinned=file.pinned,
            )


def _list_retired(session: Session, view: View, wanted: _Filter) -> Iterator[Listed]:
    from vault_tools.services import versions
    from vault_tools.text import dates

    for entry, step in versions.find_retired(session, view):
        if wanted.accepts(session, entry):
            day = dates.day(step.time)
            command = step.subject.partition(":")[0]
            yield _list_with_note(entry, f"{day} {command}")


def _list_hidden(session: Session, view: View, wanted: _Filter) -> Iterator[Listed]:
    paths = loading.paths_in(session, view, layout.areas_holding(wanted.kinds))
    for entry in loading.load_unfiltered(session, paths):
        reason = _explain_hidden(entry, view)
        if reason and wanted.accepts(session, entry):
            yield _list_with_note(entry, reason)


def _explain_hidden(entry: Document, view: View) -> str | None:
    """Return why `view` cannot see the entry. None if it can."""
    if entry.restricted:
        if entry.doubt:
            return entry.doubt.message
        return "sealed" if entry.sealed else "restricted"
    if visible(view, entry.path, entry.access):
        return None
    if entry.access.valid_from is not None and view.as_of < entry.access.valid_from:
        return f"valid from {entry.field('valid_from')}"
    return "expired"


def _list_with_note(entry: Document, note: str) -> Listed:
    """Return the entry's row. Of a restricted one, only the file name is shown."""
    return Listed(
        path=entry.path,
        revision=entry.revision,
        title=entry.path.rpartition("/")[2] if entry.restricted else entry.title,
        kind=entry.kind,
        id=None if entry.restricted else entry.id,
        note=note,
    )
