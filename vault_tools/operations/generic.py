"""`propose` and `review` for scripts that name the type of entry, or the decision, in a field."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from vault_tools.errors import UsageError
from vault_tools.operations import lessons, review
from vault_tools.operations.fields import Check, Fields, Title
from vault_tools.operations.requests import Arg, Reason, Request, texts
from vault_tools.operations.results import Written
from vault_tools.operations.session import Session
from vault_tools.operations.table import OPERATIONS
from vault_tools.vault import layout
from vault_tools.vault.editing import FieldValue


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
    key: lessons.Key = None
    check: Check = None


@dataclass(frozen=True, kw_only=True)
class Decide(Request[review.Decided]):
    action: Annotated[Literal["accept", "reject", "merge", "supersede"], Arg("the decision")]
    candidate_id: Annotated[str, Arg("the candidate's id or path")]
    base: Annotated[str | None, Arg("the revision of the candidate that was shown")] = None
    target: Annotated[str | None, Arg("the entry to merge into or supersede, or a new entry's path")] = None
    reason: Reason = ""


@dataclass(frozen=True, kw_only=True)
class _OfKind(lessons.Propose):
    kind: str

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
        text=request.content,
        title=request.title,
        key=request.key,
        check=request.check,
        global_=is_global,
        **shared,
    )
    written = lessons.propose(session, proposal)
    waits = layout.area_of(written.path) == layout.INBOX
    return Created(**vars(written), candidate_id=written.id if waits else None, requires_review=waits)


def decide(session: Session, request: Decide) -> review.Decided:
    if request.target and request.action == "reject":
        raise UsageError("A rejection has no target.", "Leave it out.")
    session.operation = OPERATIONS[f"review {request.action}"]
    target = {"target": request.target} if request.target else {}
    decision = session.operation.request_type()(
        request.candidate_id, base=request.base or (), reason=request.reason, **target
    )
    decided: review.Decided = session.operation.function()(session, decision)
    return decided
