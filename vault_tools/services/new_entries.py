"""Composes a new entry, and saves it or queues it as a candidate."""

import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.fields import Check, Fields, Title, check_field
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Conflict, Written
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import bindings
from vault_tools.services import storing
from vault_tools.services.conflicts import find_conflicts
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import layout, naming, paths
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import visible

_LASTING = ("id", "confidentiality", "tags", "aliases", "pinned")
PREMISE = Arg("when it applies")
GUIDANCE = Arg("what to do")
WHY = Arg("what happened that taught it")
Key = Annotated[str | None, Arg("make it the preference of this key, such as output:style", "KEY")]


@dataclass(frozen=True, kw_only=True)
class NewEntry(Fields, Request[Written]):
    title: Title = None
    check: Check = None
    global_: Annotated[bool, Arg("for every project, not only this one")] = False


def compose_entry(
    session: Session,
    request: NewEntry,
    parts: dict[str, str],
    key: str | None = None,
    kind: str | None = None,
) -> Document:
    """The new entry, at the path that it would like to have."""
    slug = None if request.global_ else session.project()
    kind = kind or ("preference" if key is not None else "fact" if "text" in parts else "lesson")
    words = parts.get("guidance") or parts["text"]
    title = (request.title or "").strip() or ("" if key else naming.title_from(words))
    fields = {"source": session.caller.source, **check_field(request.check), **request.front_matter()}
    path = f"{layout.guidance_folder(slug)}/{naming.stem(title)}.md"
    if key is not None:
        path = layout.preference_path(slug, naming.preference_key(key))
        if (earlier := next(load_unfiltered(session, [path]), None)) and not earlier.restricted:
            fields = lasting_fields(session, earlier) | fields
    return documents.parse(path, editing.compose(kind, title, parts, fields).encode())


def lasting_fields(session: Session, earlier: Document) -> dict[str, editing.FieldValue]:
    """A preference's new value changes the words, not who may read them or how they are found."""
    is_current = visible(session.lenient_view(), earlier.path, earlier.access)
    lasting = [*_LASTING, *["valid_until"] * is_current]
    fields: dict[str, editing.FieldValue] = {**earlier.fields, "pinned": earlier.pinned}
    return {name: fields[name] for name in lasting if fields.get(name)}


def require_not_paused(session: Session) -> None:
    """Refuse a proposal in a project that the person has paused."""
    if session.slug in bindings.bindings(session.vault).paused:
        hint = f"Carry on without it. The person can run `memory project pause {session.slug} --off`."
        raise VaultError("paused", f"The project {session.slug} is paused, so nothing is proposed.", hint)


def add_entry(
    session: Session, entry: Document, allow_secret: bool = False, as_candidate: bool = False
) -> Written:
    """Save a new entry, or queue it as a candidate if that is asked for or a person's yes is missing."""
    # Load the library, and build a missing index, before the lock is taken: others should not wait for that.
    if session.index and not os.path.isdir(session.vault.cache):
        _find_duplicate(session, entry)
    with session.writer.locked() as repository:
        if twin := _find_duplicate(session, entry):
            session.warn(f"Nothing was written. To change it, use `memory set {twin.path}`.")
            same = [Conflict(twin.path, "duplicate")]
            workspace = session.vault.workspace
            return Written(
                workspace, twin.path, twin.revision, repository.head_id(), twin.id, "duplicate", same
            )
        path, base = entry.path, NEW
        if entry.kind != "preference":
            path = naming.free_path(session.vault.root, path)
        else:
            base = revision_of(paths.read(session.vault.root, paths.real(session.vault.root, path)))
        entry = entry._replace(path=path)
        if as_candidate or session.only_proposes:
            from vault_tools.services import queue

            if allow_secret:
                session.require_a_yes()
            written = queue.queue_entry(session, entry, base, find_conflicts(session, entry))
            if session.command.level == "P":
                session.warn(
                    f"{session.why_unconfirmed}, so the entry waits for `memory review`."
                    if layout.area_of(written.path) == layout.INBOX
                    else f"{session.why_unconfirmed}. The person can save it from their own terminal."
                )
            return written
        within = session.guidance_folders
        return storing.store(session, path, base, entry.text.encode(), within, allow_secret=allow_secret)


def _find_duplicate(session: Session, entry: Document) -> Document | None:
    """An entry that already says the same to the same audience."""
    fingerprint = entry.sections[0].fingerprint
    view = session.lenient_view()._replace(slug=layout.slug_of(entry.path))
    if entry.kind == "preference":
        found = [entry.path]
    else:
        everything = view._replace(purpose="maintenance")
        found = [
            card.path for card in session.index.lookup(everything, layout.GUIDANCE, fingerprint=fingerprint)
        ]
    for other in load_unfiltered(session, found):
        in_force = visible(view, other.path, other.access) or other.access == entry.access
        if in_force and any(section.fingerprint == fingerprint for section in other.sections):
            if not entry.restricted:
                return other
            session.warn(f"{other.path} says the same in plain text. `memory restricted seal` seals it.")
    return None
