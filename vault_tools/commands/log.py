"""The `log` commands: write and search the decision log, which only ever grows."""

import time
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.entry_results import Hits
from vault_tools.core.fields import Fields
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import storing
from vault_tools.services.searching import Query, find_hits
from vault_tools.text import dates
from vault_tools.vault import naming
from vault_tools.vault.format import editing
from vault_tools.vault.revisions import NEW


@dataclass(frozen=True, kw_only=True)
class WriteDecision(Fields, Request[Written]):
    title: Annotated[str, Arg("the decision in a few words", limit=4_000)]
    what: Annotated[str, Arg("what was chosen")]
    why: Annotated[str, Arg("the reasons")]
    instead_of: Annotated[str, Arg("the alternatives that lost")]


def write(session: Session, request: WriteDecision) -> Written:
    folder = f"logs/{session.project()}"
    parts = {"what": request.what, "why": request.why, "instead_of": request.instead_of}
    text = editing.compose(
        "decision", request.title, parts, {"source": session.caller.source, **request.front_matter()}
    )
    name = f"{dates.iso(time.time())[:10]}-{naming.stem(request.title)}"
    with session.writer.locked():
        path = naming.free_path(session.vault.root, f"{folder}/{name}.md")
        return storing.store(session, path, NEW, text.encode(), [folder], verb="decide")


def search_decisions(session: Session, request: Query) -> Hits:
    return find_hits(session, request, ["decision"])
