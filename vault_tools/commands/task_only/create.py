"""The task `memory.create`: propose an entry whose type is named in a field."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from vault_tools.core.fields import Check, Fields, Title
from vault_tools.core.requests import Arg, Request, texts
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import new_entries
from vault_tools.vault import layout
from vault_tools.vault.format.editing import FieldValue


@dataclass(frozen=True)
class Created(Written):
    """`candidate_id` is null if the same is already in force, or was rejected before."""

    candidate_id: str | None
    requires_review: bool


@dataclass(frozen=True, kw_only=True)
class Create(Fields, Request[Created]):
    content: Annotated[str, Arg("the entry's text")]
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
    kind: str
    key: str | None

    def front_matter(self) -> dict[str, FieldValue]:
        return super().front_matter() | ({} if self.key else {"kind": self.kind})


def create(session: Session, request: Create) -> Created:
    typed = request.type.strip().lower() or "fact"
    shared = {field.name: getattr(request, field.name) for field in fields(Fields)}
    if typed not in layout.GUIDANCE_KINDS:
        shared["tags"], typed = [*texts(request.tags), typed], "fact"
    is_global = request.scope == "global" or not (request.scope or session.slug)
    proposal = _OfKind(
        kind=typed,
        title=request.title,
        key=request.key,
        check=request.check,
        global_=is_global,
        **shared,
    )
    new_entries.require_not_paused(session)
    entry = new_entries.compose_entry(session, proposal, {"text": request.content}, request.key)
    written = new_entries.add_entry(session, entry, as_candidate=True)
    waits = layout.area_of(written.path) == layout.INBOX
    return Created(**vars(written), candidate_id=written.id if waits else None, requires_review=waits)
