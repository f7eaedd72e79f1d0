"""The `restricted` commands: open sealed entries, in memory only, and carry their key."""

import os
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.entry_results import Files, Hit, Hits, Listed, Listing
from vault_tools.core.requests import (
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
from vault_tools.core.results import Done, Written, capped
from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError, UsageError, VaultError
from vault_tools.local import workspaces
from vault_tools.services import editor, loading, lookup, storing
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.loading import load_unfiltered
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.decoding import decode
from vault_tools.vault import layout, limits
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.secrets import sealing
from vault_tools.vault.writer import Change


@dataclass(frozen=True)
class KeyFile(Request[Done]):
    file: Annotated[str, Arg("a file outside the vault", "FILE")]


def export_key(session: Session, request: KeyFile) -> Done:
    keys, file = sealing.Keys(session.vault), workspaces.absolute(request.file)
    if not keys.keys:
        raise keys.missing("This vault has no sealing key on this machine.")
    if any(map(file.is_relative_to, session.vault_roots)):
        raise VaultError(
            "bad_path", "A key inside a vault would be committed with it.", "Name a file elsewhere."
        )
    if file.exists():
        raise VaultError("exists", f"{file} already exists.", "Name a new file.")
    with open(file, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        stream.write(keys.export())
    return Done(f"The key is in {file}. Whoever has it can read every sealed entry, so keep it safe.")


def import_key(session: Session, request: KeyFile) -> Done:
    with open(workspaces.absolute(request.file), "rb") as stream:
        arriving = sealing.parse_keys(decode(stream.read(65_536), request.file), request.file)
    with session.writer.locked():
        keys = sealing.Keys(session.vault)
        keys.add(arriving)
    return Done(f"The key was added. Keys for this vault on this machine: {len(keys.keys)}.")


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
    return Files([loading.file_of(entry, None, PremiseTester(session))])


def search(session: Session, request: SearchSealed) -> Hits:
    """By the number of the query's terms that an entry has: no index and no model sees the text."""
    from vault_tools.search.analysis import terms_of

    wanted, premises, hits = set(terms_of(" ".join(texts(request.query)))), PremiseTester(session), []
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
    lookup.checked_base(session, file.path, request.base, file.revision, needed=bool(request.content))
    name, old = keys.unseal(file)
    text = request.content or decode(editor.edited(old, "restricted.md"), file.path)
    documents.parse(file.path, text.encode())
    data = file.text.encode() if text.encode() == old else keys.seal(name, text.encode(), file.id or "")
    commit = session.write([Change(file.path, file.revision, data)], "edit: a sealed entry", layout.GUIDANCE)
    return Written(session.vault.workspace, file.path, revision_of(data), commit, file.id, "active", [])


def seal(session: Session, request: Seal) -> Written:
    found = lookup.locate(
        session, request.path, session.lenient_view(not session.slug, purpose="maintenance")
    )
    if found.document.sealed or found.path == layout.README or found.section:
        hint = "Name a plain file; `memory index` lists them. For a section, `memory move` it out first."
        raise UsageError(f"{request.path} is sealed already, or is not a whole entry.", hint)
    base = lookup.checked_base(session, found.path, request.base, found.document.revision, needed=False)
    marked = (
        found.data
        if found.document.restricted
        else editing.with_fields(found.document.text, {"confidentiality": "restricted"}).encode()
    )
    return storing.store_sealed(session, found.document, marked, base, [found.path, *layout.AREAS], "seal")


def _sealed(session: Session, everywhere: bool) -> Iterator[Document]:
    """With no project named, the whole workspace's."""
    view = session.lenient_view(everywhere or not session.slug)
    listed = loading.paths_in(session, view, (*layout.AREAS, layout.UNFILED))
    return (entry for entry in load_unfiltered(session, listed) if entry.sealed)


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
    for file in (*_sealed(session, False), *(candidate.file for candidate in waiting_candidates(session))):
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
