"""The `log` commands: write and search the decision log, which only ever grows."""

import time
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.fields import Fields
from vault_tools.core.hit_results import Hits
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import storing
from vault_tools.services.searching import Query, find_hits
from vault_tools.text import dates
from vault_tools.vault import naming
from vault_tools.vault.format import editing
from vault_tools.vault.revisions import NEW

# The same limit as for the title of a lesson.
_TITLE_CHARS = 4_000


@dataclass(frozen=True, kw_only=True)
class WriteDecision(Fields, Request[Written]):
    """A decision, its reasons, and what it was chosen over."""

    title: Annotated[str, Arg("the decision in a few words", limit=_TITLE_CHARS, is_prose=True)]
    what: Annotated[str, Arg("what was chosen", is_prose=True)]
    why: Annotated[str, Arg("the reasons", is_prose=True)]
    instead_of: Annotated[str, Arg("the alternatives that lost", is_prose=True)]


def write(session: Session, request: WriteDecision) -> Written:
    """Add a decision to the project's log. The same title again makes a new file."""
    folder = f"logs/{session.project()}"
    parts = {"what": request.what, "why": request.why, "instead_of": request.instead_of}
    fields = {"source": session.caller.source, **request.front_matter()}
    text = editing.compose("decision", request.title, parts, fields)
    today = dates.day(time.time())
    with session.writer.locked():
        path = naming.free_path(session.vault.root, f"{folder}/{today}-{naming.stem(request.title)}.md")
        return storing.store(session, path, NEW, text.encode(), [folder], verb="decide")


def search_decisions(session: Session, request: Query) -> Hits:
    """Return the decisions that match a query."""
    return find_hits(session, request, ["decision"])
