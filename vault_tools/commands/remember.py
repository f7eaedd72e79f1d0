"""`memory remember`: save a plain fact or a preference."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import AllowSecret, Arg
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.learning.preferences.styles import find_style_key
from vault_tools.services.new_entries import Key, NewEntry, add_entry, compose_entry
from vault_tools.text.phrases import phrase


@dataclass(frozen=True)
class Remember(NewEntry):
    """The arguments of `memory remember`."""

    text: Annotated[str, Arg("the fact or preference", is_prose=True)]
    _: KW_ONLY
    key: Key = None
    allow_secret: AllowSecret = False


def remember(session: Session, request: Remember) -> Written:
    """Save a fact, or with a key a preference. It is queued as a candidate if a person's yes is missing."""
    key = request.key
    if key is None and not request.title:
        key = find_style_key(request.text)
    entry = compose_entry(session, request, {"text": request.text}, key)
    written = add_entry(session, entry, request.allow_secret)
    if key != request.key:
        notice = "It counts as the preference {key}, which has one value at a time. {--title} makes a fact."
        session.warn(phrase(notice, key=key))
    return written
