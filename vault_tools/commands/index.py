"""Lists of files without their text: those in view, those retired, those withheld."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.entry_results import Listed, Listing
from vault_tools.core.requests import AllProjects, Arg, AsOf, Budget, Kinds, Request, Tags, has_any_tag
from vault_tools.core.results import capped
from vault_tools.core.session import Session, moment
from vault_tools.errors import UsageError
from vault_tools.services import loading
from vault_tools.services.loading import load_unfiltered
from vault_tools.services.searching import known_kinds
from vault_tools.vault import layout, limits
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View, visible


@dataclass(frozen=True, kw_only=True)
class Index(Request[Listing]):
    kinds: Kinds = ()
    tags: Tags = ()
    since: Annotated[str | None, Arg("only those created at or after this time", "TIME")] = None
    retired: Annotated[bool, Arg("list what was removed and can be rolled back")] = False
    hidden: Annotated[bool, Arg("list what is expired, not yet valid or withheld, and why")] = False
    rebuild: Annotated[bool, Arg("build the search index anew first")] = False
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS * 4


def index(session: Session, request: Index) -> Listing:
    if request.retired and request.hidden:
        raise UsageError("--retired and --hidden are different lists.", "Pass one of them.")
    view = session.view(request.all, request.as_of)
    kinds = known_kinds(request.kinds) or list(layout.KINDS)
    since = moment(request.since, "--since") if request.since else None
    areas = layout.areas_holding(kinds)
    if request.rebuild:
        session.index.rebuild(view)

    def wanted(path: str, kind: str, its_tags: Collection[str], created: float | None) -> bool:
        if kind not in kinds or not has_any_tag(request.tags, its_tags):
            return False
        file = session.vault.root / path
        return since is None or (created or (file.stat().st_mtime if file.exists() else 0)) >= since

    if request.retired or request.hidden:
        found = _retired(session, view) if request.retired else _hidden(session, view, areas)
        files = [_listed(e, note) for e, note in found if wanted(e.path, e.kind, e.tags, e.created)]
    else:
        cards = (c for c in session.index.files(view, areas) if wanted(c.path, c.kind, c.tags, c.created))
        files = [Listed(card.path, card.revision, card.title, card.kind, card.id) for card in cards]
    files.sort(key=lambda file: file.path)
    kept = capped(files, lambda file: len(file.path) + len(file.title) + len(file.revision), request.budget)
    return Listing(kept, omitted=len(files) - len(kept))


def _listed(entry: Document, note: str) -> Listed:
    title = entry.path.rpartition("/")[2] if entry.restricted else entry.title
    return Listed(entry.path, entry.revision, title, entry.kind, None if entry.restricted else entry.id, note)


def _retired(session: Session, view: View) -> Iterator[tuple[Document, str]]:
    from vault_tools.services import versions
    from vault_tools.text import dates

    for entry, step in versions.retired(session, view):
        yield entry, f"{dates.iso(step.time)[:10]} {step.subject.partition(':')[0]}"


def _hidden(session: Session, view: View, areas: Collection[str]) -> Iterator[tuple[Document, str]]:
    for entry in load_unfiltered(session, loading.paths_in(session, view, areas)):
        if entry.restricted:
            yield entry, entry.doubt.message if entry.doubt else "sealed" if entry.sealed else "restricted"
        elif not visible(view, entry.path, entry.access):
            early = entry.access.valid_from is not None and view.as_of < entry.access.valid_from
            yield entry, f"valid from {entry.field('valid_from')}" if early else "expired"
