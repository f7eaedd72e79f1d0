"""`memory retire`: remove an entry, which Git keeps."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Base, Entry, Reason, Request, SectionName
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services import entry_changes
from vault_tools.text.phrases import phrase


@dataclass(frozen=True)
class Retire(Request[Written]):
    """The arguments of `memory retire`."""

    path: Entry
    _: KW_ONLY
    base: Base = None
    reason: Reason
    section: SectionName = None
    whole: Annotated[bool, Arg("remove a file of several lessons altogether")] = False


def retire(session: Session, request: Retire) -> Written:
    """Remove an entry, or one section of it."""
    found = entry_changes.locate_changeable(session, request.path, request.section, request.base)
    if not request.whole:
        entry_changes.require_one_lesson(found, phrase("To remove them all, pass {--whole}."))
    subject = f"retire: {found.title}"
    reason = request.reason
    if found.document.restricted:
        # Nothing in the clear may say what it was about.
        subject = "retire: a sealed entry"
        reason = ""
    change = entry_changes.removal(found)
    commit = session.write([change], subject, entry_changes.changeable_folders(session), reason)
    return Written(
        workspace=session.vault.workspace,
        path=found.path,
        revision=change.revision,
        commit=commit,
        id=found.document.id,
        status="retired",
        conflicts=[],
    )
