"""`memory retire`: remove an entry, which Git keeps."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import entry_changes
from vault_tools.vault.revisions import revision_of


@dataclass(frozen=True)
class Retire(Request[Written]):
    path: Entry
    _: KW_ONLY
    base: Base = None
    reason: Reason
    section: SectionName = None
    whole: Annotated[bool, Arg("remove a file of several lessons altogether")] = False


def retire(session: Session, request: Retire) -> Written:
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base)
    if not request.whole:
        entry_changes.require_one_lesson(found, " To remove them all, pass --whole.")
    change = entry_changes.removal(found)
    if found.document.restricted:
        commit = session.write([change], "retire: a sealed entry", entry_changes.changeable_folders(session))
    else:
        commit = session.write(
            [change], f"retire: {found.title}", entry_changes.changeable_folders(session), request.reason
        )
    revision = revision_of(change.data)
    return Written(session.vault.workspace, found.path, revision, commit, found.document.id, "retired", [])
