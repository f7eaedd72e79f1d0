"""`memory remember`: save a plain fact or a preference."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import AllowSecret, Arg
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services.new_entries import Key, NewEntry, add_entry, compose_entry


@dataclass(frozen=True)
class Remember(NewEntry):
    """The arguments of `memory remember`."""

    text: Annotated[str, Arg("the fact or preference", is_prose=True)]
    _: KW_ONLY
    key: Key = None
    allow_secret: AllowSecret = False


def remember(session: Session, request: Remember) -> Written:
    """Save a fact, or with a key a preference. It is queued as a candidate if a person's yes is missing."""
    entry = compose_entry(session, request, {"text": request.text}, request.key)
    return add_entry(session, entry, request.allow_secret)
