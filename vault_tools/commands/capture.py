"""`memory capture`: save a lesson that the person asked for."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import AllowSecret
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services.new_entries import GUIDANCE, PREMISE, WHY, NewEntry, add_entry, compose_entry


@dataclass(frozen=True, kw_only=True)
class Capture(NewEntry):
    """The arguments of `memory capture`."""

    premise: Annotated[str, PREMISE]
    guidance: Annotated[str, GUIDANCE]
    why: Annotated[str, WHY]
    allow_secret: AllowSecret = False


def capture(session: Session, request: Capture) -> Written:
    """Save a lesson, or queue it as a candidate if a person's yes is missing."""
    parts = {"premise": request.premise, "guidance": request.guidance, "why": request.why}
    entry = compose_entry(session, request, parts)
    return add_entry(session, entry, request.allow_secret)
