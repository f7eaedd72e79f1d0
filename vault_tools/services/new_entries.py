"""Composes a new entry, and saves it or queues it as a candidate."""

import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.fields import Check, Fields, Title, check_field
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Conflict, Written
from vault_tools.core.session import Session
from vault_tools.services import storing, trigger_advice
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import layout, naming, paths
from vault_tools.vault.format import documents, editing
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.visibility import visible

PREMISE = Arg("when it applies", is_prose=True)
GUIDANCE = Arg("what to do", is_prose=True)
WHY = Arg("what happened that taught it", is_prose=True)
Key = Annotated[str | None, Arg("make it the preference of this key, such as output:style", "KEY")]

_LASTING_FIELDS = ("id", "confidentiality", "tags", "aliases", "when", "pinned")


@dataclass(frozen=True, kw_only=True)
class NewEntry(Fields, Request[Written]):
    """What every request for a new entry has, besides its words."""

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
    """Return a new entry, at the path that its title or key gives it. Another file may have that path.

    `parts` is a lesson's `premise`, `guidance` and `why`, or any other entry's `text`.
    """
    slug = None if request.global_ else session.project()
    title = (request.title or "").strip()
    if not title and not key:
        title = naming.title_from(parts.get("guidance") or parts["text"])
    fields = {"source": session.caller.source, **check_field(request.check), **request.front_matter()}
    if key is None:
        path = f"{layout.guidance_folder(slug)}/{naming.stem(title)}.md"
    else:
        path = layout.preference_path(slug, naming.preference_key(key))
        earlier = next(load_unfiltered(session, [path]), None)
        if earlier and not earlier.restricted:
            fields = lasting_fields(session, earlier) | fields
    text = editing.compose(kind or _default_kind(parts, key), title, parts, fields)
    return documents.parse(path, text.encode())


def lasting_fields(session: Session, earlier: Document) -> dict[str, editing.FieldValue]:
    """Return the fields that a preference keeps when its value changes: who may read it, how it is found."""
    names = list(_LASTING_FIELDS)
    # An expiry that has passed would hide the new value at once.
    if visible(session.lenient_view(), earlier.path, earlier.access):
        names.append("valid_until")
    fields: dict[str, editing.FieldValue] = {**earlier.fields, "pinned": earlier.pinned}
    return {name: fields[name] for name in names if fields.get(name)}


def add_entry(
    session: Session, entry: Document, allow_secret: bool = False, as_candidate: bool = False
) -> Written:
    """Save a new entry, or queue it as a candidate if that is asked for or a person's yes is missing."""
    _load_index(session, entry)
    with session.writer.locked() as repository:
        if duplicate := _find_duplicate(session, entry):
            return report_duplicate(session, duplicate, repository.head_id())
        trigger_advice.warn_if_unaimed(session, entry)
        root = session.vault.root
        if entry.kind == "preference":
            base = revision_of(paths.read(root, paths.resolve(root, entry.path)))
        else:
            base = NEW
            entry = entry._replace(path=naming.free_path(root, entry.path))
        if as_candidate or session.only_proposes:
            if allow_secret:
                session.require_a_yes()
            from vault_tools.services import new_candidates

            return new_candidates.propose(session, entry, base)
        data = entry.text.encode()
        return storing.store(
            session, entry.path, base, data, session.guidance_folders, allow_secret=allow_secret
        )


def _default_kind(parts: dict[str, str], key: str | None) -> str:
    if key is not None:
        return "preference"
    return "fact" if "text" in parts else "lesson"


def _load_index(session: Session, entry: Document) -> None:
    """Load the model and the index before the lock is taken, so that no other writer waits for that."""
    _ = session.index
    if not os.path.isdir(session.vault.cache):
        # The index is missing, and the first lookup builds it.
        _find_duplicate(session, entry)


def _find_duplicate(session: Session, entry: Document) -> Document | None:
    """Return an entry that already says the same to the same audience."""
    fingerprint = entry.sections[0].fingerprint
    view = session.lenient_view()._replace(slug=layout.slug_of(entry.path))
    if entry.kind == "preference":
        suspects = [entry.path]
    else:
        with_expired = view._replace(purpose="maintenance")
        indexed = session.index.lookup(with_expired, layout.GUIDANCE, fingerprint=fingerprint)
        suspects = [file.path for file in indexed]
    for other in load_unfiltered(session, suspects):
        has_same_audience = visible(view, other.path, other.access) or other.access == entry.access
        if has_same_audience and any(section.fingerprint == fingerprint for section in other.sections):
            if not entry.restricted:
                return other
            session.warn(f"{other.path} says the same in plain text. `memory restricted seal` seals it.")
    return None


def report_duplicate(session: Session, duplicate: Document, commit: str) -> Written:
    """Return the result of a write that an entry in force makes needless."""
    session.warn(f"Nothing was written. To change it, use `memory set {duplicate.path}`.")
    return Written(
        workspace=session.vault.workspace,
        path=duplicate.path,
        revision=duplicate.revision,
        commit=commit,
        id=duplicate.id,
        status="duplicate",
        conflicts=[Conflict(duplicate.path, "duplicate")],
    )
