"""The `restricted` commands: open sealed entries, in memory only, and carry their key."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.entry_results import Files, Listed, Listing
from vault_tools.core.hit_results import Hit, Hits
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
from vault_tools.errors import ECHOED_CHARS, NotFoundError, UsageError, VaultError
from vault_tools.local import workspaces
from vault_tools.services import editor, entry_names, loading, lookup, sealed_entries
from vault_tools.services.inbox import waiting_candidates
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.decoding import decode
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout, limits
from vault_tools.vault.change import Change
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.secrets import sealing

_DEFAULT_HITS = 5
# Room for hundreds of keys, so that naming a wrong, large file does not read it whole.
_KEY_FILE_BYTES = 64 * 1024
_OWNER_ONLY = 0o600


@dataclass(frozen=True, kw_only=True)
class ListSealed(Request[Listing]):
    """Whose sealed entries to list."""

    all: AllProjects = False


@dataclass(frozen=True)
class ReadSealed(Request[Files]):
    """The sealed entry to show."""

    path: Entry


@dataclass(frozen=True)
class SearchSealed(Request[Hits]):
    """Keywords to find in sealed entries."""

    query: Annotated[Texts, Arg("keywords, any of which may match", "QUERY", limit=limits.QUERY_CHARS)]
    _: KW_ONLY
    limit: Limit = _DEFAULT_HITS
    all: AllProjects = False
    budget: Budget = limits.OUTPUT_CHARS


@dataclass(frozen=True)
class EditSealed(Request[Written]):
    """A sealed entry, and perhaps its new text."""

    path: Entry
    _: KW_ONLY
    base: Base = None
    content: NewText = None


@dataclass(frozen=True)
class Seal(Request[Written]):
    """The plain entry to seal."""

    path: Entry
    _: KW_ONLY
    base: OptionalBase = None


@dataclass(frozen=True)
class KeyFile(Request[Done]):
    """The file that carries the sealing key between machines."""

    file: Annotated[str, Arg("a file outside the vault", "FILE")]


def list_sealed(session: Session, request: ListSealed) -> Listing:
    """Return the titles of the sealed entries."""
    listed = [
        Listed(path=entry.path, revision=entry.revision, title=entry.title, kind=entry.kind, id=entry.id)
        for entry in _decrypt_all(session, request.all)
    ]
    return Listing(listed)


def read(session: Session, request: ReadSealed) -> Files:
    """Return the plain text of a sealed entry."""
    entry = sealing.Keys(session.vault).open(_find_sealed_file(session, request.path))
    return Files([loading.to_file_result(entry, None, PremiseTester(session))])


def search(session: Session, request: SearchSealed) -> Hits:
    """Return sealed entries by how many of the query's terms they have. No index or model sees the text."""
    from vault_tools.search.analysis import terms_of

    query_terms = set(terms_of(" ".join(texts(request.query))))
    premises = PremiseTester(session)
    hits = []
    for entry in _decrypt_all(session, request.all):
        searched = "\n".join([entry.title, entry.body, *entry.tags, *entry.aliases])
        if shared := query_terms.intersection(terms_of(searched)):
            hits.append(_to_hit(entry, len(shared), premises))
    hits.sort(key=lambda hit: -hit.score)
    kept = capped(hits[: request.limit], lambda hit: len(hit.text), request.budget)
    return Hits(hits=kept, mode="keyword", omitted=len(hits) - len(kept))


def edit(session: Session, request: EditSealed) -> Written:
    """Replace a sealed entry's text with the one given, or with what the person leaves in their editor."""
    file = _find_sealed_file(session, request.path)
    keys = sealing.Keys(session.vault)
    if not layout.is_guidance(file.path):
        raise VaultError(
            "bad_path",
            f"{file.path} is not guidance, and is never edited.",
            phrase("Write a new one with {--confidentiality:restricted}."),
        )
    lookup.require_base(session, file.path, request.base, file.revision, needed=bool(request.content))
    name, old = keys.unseal(file)
    new = (request.content or decode(editor.edit_in_editor(old, "restricted.md"), file.path)).encode()
    # This raises for a text that could not be read again once it is sealed.
    documents.parse(file.path, new)
    # Sealing the same text again would give other bytes, and so a commit that changes nothing.
    data = file.text.encode() if new == old else keys.seal(name, new, file.id or "")
    commit = session.write([Change(file.path, file.revision, data)], "edit: a sealed entry", layout.GUIDANCE)
    return Written(
        workspace=session.vault.workspace,
        path=file.path,
        revision=revision_of(data),
        commit=commit,
        id=file.id,
        status="active",
        conflicts=[],
    )


def seal(session: Session, request: Seal) -> Written:
    """Mark a plain entry as restricted, and put a sealed file in its place."""
    view = session.lenient_view(everywhere=not session.slug, purpose="maintenance")
    found = lookup.locate(session, request.path, view)
    entry = found.document
    if entry.sealed or entry.path == layout.README or found.section:
        hint = "Name a plain file; `memory index` lists them. For a section, `memory move` it out first."
        raise UsageError(f"{request.path} is sealed already, or is not a whole entry.", hint)
    base = lookup.require_base(session, entry.path, request.base, entry.revision, needed=False)
    data = found.data
    if not entry.restricted:
        data = editing.with_fields(entry.text, {"confidentiality": "restricted"}).encode()
    return sealed_entries.store_sealed(session, entry, data, base, [entry.path, *layout.AREAS], "seal")


def export_key(session: Session, request: KeyFile) -> Done:
    """Copy the vault's sealing keys to a new file that only its owner can read."""
    keys = sealing.Keys(session.vault)
    file = workspaces.absolute(request.file)
    if not keys.keys:
        raise keys.missing("This vault has no sealing key on this machine.")
    if any(file.is_relative_to(root) for root in session.vault_roots):
        raise VaultError(
            "bad_path", "A key inside a vault would be committed with it.", "Name a file elsewhere."
        )
    if file.exists():
        raise VaultError("exists", f"{file} already exists.", "Name a new file.")
    with open(file, "x", opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY)) as stream:
        stream.write(keys.export())
    return Done(f"The key is in {file}. Whoever has it can read every sealed entry, so keep it safe.")


def import_key(session: Session, request: KeyFile) -> Done:
    """Add the keys in a file to those that this machine has for the vault."""
    with open(workspaces.absolute(request.file), "rb") as stream:
        text = decode(stream.read(_KEY_FILE_BYTES), request.file)
    arriving = sealing.parse_keys(text, request.file)
    with session.writer.locked():
        keys = sealing.Keys(session.vault)
        keys.add(arriving)
    return Done(f"The key was added. Keys for this vault on this machine: {len(keys.keys)}.")


def _load_sealed_files(session: Session, everywhere: bool = False) -> list[Document]:
    """Return the sealed files, still encrypted. With no project named, those of the whole workspace."""
    view = session.lenient_view(everywhere or not session.slug)
    paths = loading.paths_in(session, view, (*layout.AREAS, layout.UNFILED))
    return [file for file in loading.load_unfiltered(session, paths) if file.sealed]


def _decrypt_all(session: Session, everywhere: bool = False) -> list[Document]:
    """Return the sealed entries, decrypted. A damaged file is a warning, but having no key is an error."""
    keys = sealing.Keys(session.vault)
    entries = []
    for file in _load_sealed_files(session, everywhere):
        try:
            entries.append(keys.open(file))
        except VaultError as error:
            if not keys.keys:
                raise
            session.warn(str(error))
    return entries


def _find_sealed_file(session: Session, name: str) -> Document:
    """Return a sealed entry or candidate, still encrypted, by path, id or key, or at a terminal by title."""
    candidates = [candidate.file for candidate in waiting_candidates(session) if candidate.file.sealed]
    for file in [*_load_sealed_files(session), *candidates]:
        if name in (file.path, file.id):
            return file
    found = _find_preference_paths(session, name)
    if len(found) > 1:
        raise UsageError(f"Several sealed entries have the key {name}.", f"Name one: {', '.join(found)}.")
    if not found and session.caller.is_at_a_terminal:
        found = entry_names.find_among(name, _decrypt_all(session))
    if not found:
        raise NotFoundError(
            f"There is no sealed entry {name[:ECHOED_CHARS]!r} in view.",
            "`memory restricted list` shows them.",
        )
    return documents.load(session.vault.root, found[0])


def _find_preference_paths(session: Session, key: str) -> list[str]:
    """Return the paths of the sealed preferences with this key, which only their plain text shows."""
    if not layout.is_preference_key(key):
        return []
    entries = _decrypt_all(session)
    return [entry.path for entry in entries if entry.kind == "preference" and entry.title == key.lower()]


def _to_hit(entry: Document, score: int, premises: PremiseTester) -> Hit:
    state, detail = premises.test(entry.path, entry.check)
    return Hit(
        path=entry.path,
        section=None,
        revision=entry.revision,
        title=entry.title,
        kind=entry.kind,
        score=float(score),
        text=entry.body.strip(),
        check=state,
        check_detail=detail,
        explanation=None,
    )
