"""The task `memory.create`: propose an entry whose type is named in a field."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from vault_tools.core.fields import Check, Fields, Title
from vault_tools.core.requests import Arg, Request, texts
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import new_entries, queue
from vault_tools.vault import layout
from vault_tools.vault.format.editing import FieldValue


@dataclass(frozen=True)
class Created(Written):
    """The proposed entry. `candidate_id` is null if the same is already in force, or was rejected before."""

    candidate_id: str | None
    requires_review: bool


@dataclass(frozen=True, kw_only=True)
class Create(Fields, Request[Created]):
    """The input of `memory.create`."""

    content: Annotated[str, Arg("the entry's text", is_prose=True)]
    type: Annotated[str, Arg("a kind of guidance; anything else makes a fact with that tag", limit=200)] = (
        "fact"
    )
    title: Title = None
    scope: Annotated[Literal["global", "project"] | None, Arg("by default the project, if one is named")] = (
        None
    )
    key: new_entries.Key = None
    check: Check = None


@dataclass(frozen=True, kw_only=True)
class _OfKind(new_entries.NewEntry):
    """A new entry that is laid out as a fact, and whose `kind` field says what it is."""

    kind: str
    key: str | None

    def front_matter(self) -> dict[str, FieldValue]:
        front_matter = super().front_matter()
        # A key makes it a preference, whatever type was named.
        if not self.key:
            front_matter["kind"] = self.kind
        return front_matter


def create(session: Session, request: Create) -> Created:
    """Queue a candidate, unless the project is paused."""
    queue.require_not_paused(session)
    new_entry = _as_new_entry(session, request)
    entry = new_entries.compose_entry(session, new_entry, {"text": request.content}, request.key)
    written = new_entries.add_entry(session, entry, as_candidate=True)
    is_waiting = layout.area_of(written.path) == layout.INBOX
    return Created(
        **vars(written), candidate_id=written.id if is_waiting else None, requires_review=is_waiting
    )


def _as_new_entry(session: Session, request: Create) -> _OfKind:
    """Return the task's input as the request for a new entry. A type that is no kind becomes a tag."""
    shared = {field.name: getattr(request, field.name) for field in fields(Fields)}
    kind = request.type.strip().lower() or "fact"
    if kind not in layout.GUIDANCE_KINDS:
        shared["tags"] = [*texts(request.tags), kind]
        kind = "fact"
    default_scope = "project" if session.slug else "global"
    return _OfKind(
        kind=kind,
        title=request.title,
        key=request.key,
        check=request.check,
        global_=(request.scope or default_scope) == "global",
        **shared,
    )
