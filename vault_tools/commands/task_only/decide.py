"""The task `memory.review`: a review decision that is named in a field."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.requests import Arg, Reason, Request
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import review


@dataclass(frozen=True, kw_only=True)
class Decide(Request[review.Decided]):
    """The input of `memory.review`."""

    action: Annotated[Literal["accept", "reject", "merge", "supersede"], Arg("the decision")]
    candidate_id: Annotated[str, Arg("the candidate's id or path")]
    base: Annotated[str | None, Arg("the revision of the candidate that was shown")] = None
    target: Annotated[str | None, Arg("the entry to merge into or supersede, or a new entry's path")] = None
    reason: Reason = ""


def decide(session: Session, request: Decide) -> review.Decided:
    """Carry out the decision on one candidate, as the `review` command of that name would."""
    ids = request.candidate_id
    base = request.base or ()
    target = request.target or None
    if request.action == "reject":
        if target:
            raise UsageError("A rejection has no target.", "Leave it out.")
        return review.reject(session, review.Reject(ids, base=base, reason=request.reason))
    if request.action == "accept":
        return review.accept(session, review.Accept(ids, base=base, reason=request.reason, target=target))
    combine = review.Combine(ids, base=base, reason=request.reason, target=target)
    if request.action == "merge":
        return review.merge(session, combine)
    return review.supersede(session, combine)
