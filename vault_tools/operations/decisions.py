"""The decision log, which only ever grows."""

import time
from dataclasses import dataclass
from typing import Annotated

from vault_tools.operations import storing
from vault_tools.operations.fields import Fields
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Written
from vault_tools.operations.session import Session
from vault_tools.vault import dates, editing, naming
from vault_tools.vault.text import NEW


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
