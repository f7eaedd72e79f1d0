"""The task `memory.review`: a review decision that is named in a field."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.requests import Arg, Reason, Request
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import review


@dataclass(frozen=True, kw_only=True)
class Decide(Request[review.Decided]):
    action: Annotated[Literal["accept", "reject", "merge", "supersede"], Arg("the decision")]
    candidate_id: Annotated[str, Arg("the candidate's id or path")]
    base: Annotated[str | None, Arg("the revision of the candidate that was shown")] = None
    target: Annotated[str | None, Arg("the entry to merge into or supersede, or a new entry's path")] = None
    reason: Reason = ""


def decide(session: Session, request: Decide) -> review.Decided:
    if request.target and request.action == "reject":
        raise UsageError("A rejection has no target.", "Leave it out.")
    ids = request.candidate_id
    base = request.base or ()
    if request.action == "reject":
        return review.reject(session, review.Reject(ids, base=base, reason=request.reason))
    target = request.target or None
    if request.action == "accept":
        return review.accept(session, review.Accept(ids, base=base, reason=request.reason, target=target))
    combine = review.merge if request.action == "merge" else review.supersede
    return combine(session, review.Combine(ids, base=base, reason=request.reason, target=target))
