"""The only commands that open sealed entries. What they open stays in memory."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.operations import editor, inbox, locating, reading, storing
from vault_tools.operations.listing import Listed, Listing
from vault_tools.operations.premises import Premises
from vault_tools.operations.reading import Files
from vault_tools.operations.recall import Hit, Hits
from vault_tools.operations.requests import (
    AllProjects,
    Arg,
    Base,
    Budget,
    Entry,
    Limit,
    NewText,
    OptionalBase,
    Request,
    Texts,
    texts,
)
from vault_tools.operations.results import Written, capped
from vault_tools.operations.session import Session
from vault_tools.vault import documents, editing, layout, limits, sealing
from vault_tools.vault.documents import Document
from vault_tools.vault.text import decode, revision_of
from vault_tools.vault.writer import Change


@dataclass(frozen=True, kw_only=True)
class ListSealed(Request[Listing]):
    all: AllProjects = False


@dataclass(frozen=True)
class ReadSealed(Request[Files]):
    path: Entry


@dataclass(frozen=True)
class SearchSealed(Request[Hits]):
    query: Annotated[Texts, Arg("keywords, any of which may match", "QUERY", limit=limits.QUERY_CHARS)]
    _: KW_ONLY
    limit: Limit = 5
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True)
class Seal(Request[Written]):
    path: Entry
    _: KW_ONLY
    base: OptionalBase = None


@dataclass(frozen=True, kw_only=True)
class EditSealed(Seal):
    base: Base = None
    content: NewText = None


def list_sealed(session: Session, request: ListSealed) -> Listing:
    opened = _opened(session, request.all)
    return Listing(
        [Listed(entry.path, entry.revision, entry.title, entry.kind, entry.id) for entry in opened]
    )


def read(session: Session, request: ReadSealed) -> Files:
    entry = sealing.Keys(session.vault).open(_named(session, request.path))
    return Files([reading.file_of(entry, None, Premises(session))])


def search(session: Session, request: SearchSealed) -> Hits:
    """By the number of the query's terms that an entry has: no index and no model sees the text."""
    from vault_tools.search.analysis import terms_of

    wanted, premises, hits = set(terms_of(" ".join(texts(request.query)))), Premises(session), []
    for entry in _opened(session, request.all):
        words = "\n".join([entry.title, entry.body, *entry.tags, *entry.aliases])
        if score := len(wanted.intersection(terms_of(words))):
            head, verdict = (
                (entry.path, None, entry.revision, entry.title, entry.kind),
                premises.test(entry.path, entry.check),
            )
            hits.append(Hit(*head, float(score), entry.body.strip(), *verdict, None))
    hits.sort(key=lambda hit: -hit.score)
    kept = capped(hits[: request.limit], lambda hit: len(hit.text), request.budget)
    return Hits(kept, "keyword", omitted=len(hits) - len(kept))


def edit(session: Session, request: EditSealed) -> Written:
    file, keys = _named(session, request.path), sealing.Keys(session.vault)
    if not layout.is_guidance(file.path):
        raise VaultError(
            "bad_path",
            f"{file.path} is not guidance, and is never edited.",
            "Write a new one with `--confidentiality restricted`.",
        )
    locating.checked_base(session, file.path, request.base, file.revision, needed=bool(request.content))
    name, old = keys.unseal(file)
    text = request.content or decode(editor.edited(old, "restricted.md"), file.path)
    documents.parse(file.path, text.encode())
    data = file.text.encode() if text.encode() == old else keys.seal(name, text.encode(), file.id or "")
    commit = session.write([Change(file.path, file.revision, data)], "edit: a sealed entry", layout.GUIDANCE)
    return Written(session.vault.workspace, file.path, revision_of(data), commit, file.id, "active", [])


def seal(session: Session, request: Seal) -> Written:
    found = locating.locate(
        session, request.path, session.given_view(not session.slug, purpose="maintenance")
    )
    if found.document.sealed or found.path == layout.README or found.section:
        hint = "Name a plain file; `memory index` lists them. For a section, `memory move` it out first."
        raise UsageError(f"{request.path} is sealed already, or is not a whole entry.", hint)
    base = locating.checked_base(session, found.path, request.base, found.document.revision, needed=False)
    marked = (
        found.data
        if found.document.restricted
        else editing.with_fields(found.document.text, {"confidentiality": "restricted"}).encode()
    )
    return storing.seal(session, found.document, marked, base, [found.path, *layout.AREAS], "seal")


def _sealed(session: Session, everywhere: bool) -> Iterator[Document]:
    """With no project named, the whole workspace's."""
    view = session.given_view(everywhere or not session.slug)
    listed = reading.paths_in(session, view, (*layout.AREAS, layout.UNFILED))
    return (entry for entry in reading.readable(session, listed) if entry.sealed)


def _opened(session: Session, everywhere: bool) -> list[Document]:
    """One damaged file does not hide the others; a missing key is an error."""
    keys, opened = sealing.Keys(session.vault), []
    for file in _sealed(session, everywhere):
        try:
            opened.append(keys.open(file))
        except VaultError as error:
            if not keys.keys:
                raise
            session.warn(str(error))
    return opened


def _named(session: Session, name: str) -> Document:
    for file in (*_sealed(session, False), *(candidate.file for candidate in inbox.in_scope(session))):
        if file.sealed and name in (file.path, file.id):
            return file
    if layout.is_preference_key(name):
        keyed = [e.path for e in _opened(session, False) if (e.kind, e.title) == ("preference", name.lower())]
        if len(keyed) > 1:
            raise UsageError(f"Several sealed entries have the key {name}.", f"Name one: {', '.join(keyed)}.")
        if keyed:
            return documents.load(session.vault.root, keyed[0])
    raise NotFoundError(
        f"There is no sealed entry {name[:200]!r} in view.", "`memory restricted list` shows them."
    )
