"""`memory browse`: open the full-screen app."""

from dataclasses import dataclass
from typing import Annotated, Literal

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import AlreadyPrinted
from vault_tools.core.session import Session
from vault_tools.errors import VaultError


@dataclass(frozen=True)
class Browse(Request[AlreadyPrinted]):
    """The argument of `memory browse`."""

    view: Annotated[
        Literal["inbox", "entries", "activity"], Arg("inbox, entries (the default) or activity", "VIEW")
    ] = "entries"


def browse(session: Session, request: Browse) -> AlreadyPrinted:
    """Run the app until the person quits."""
    if not session.caller.confirmed:
        raise VaultError(
            "unavailable",
            "`memory browse` needs a person's own terminal.",
            "Use `memory index --all`, `memory search WORDS --all`, `memory inbox` or `memory activity`.",
        )
    assert session.caller.other_frontends
    session.caller.other_frontends.run_app(session, request.view)
    return AlreadyPrinted()
