"""`memory rollback`: bring back an earlier version, or a retired entry."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Entry, OptionalBase, Reason, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services import confirmations, lookup
from vault_tools.services.confirmations import Question
from vault_tools.services.versions import VERSION_HELP, EntryHistory
from vault_tools.vault import layout
from vault_tools.vault.revisions import revision_of


@dataclass(frozen=True)
class Rollback(Request[Written]):
    path: Entry
    version: Annotated[str, Arg(VERSION_HELP, "VERSION")]
    _: KW_ONLY
    base: OptionalBase = None
    reason: Reason = ""


def rollback(session: Session, request: Rollback) -> Written:
    from vault_tools.services import storing

    past = EntryHistory(session, request.path, session.lenient_view(purpose="maintenance"))
    if layout.area_of(past.path) not in (*layout.GUIDANCE, layout.README, "imports", "handoffs"):
        raise VaultError(
            "bad_path",
            f"{past.path} is a record, and is never rolled back.",
            "Write a new one, as with `memory log write`.",
        )
    _, data = past.version(request.version)
    reason = f"Back to version {request.version}. {request.reason}"
    base = lookup.checked_base(session, past.path, request.base, revision_of(past.on_disk), needed=False)
    return storing.store(session, past.path, base, data, [past.path], reason=reason)


def confirm_rollback(session: Session, request: Rollback) -> Question:
    past = EntryHistory(session, request.path, session.lenient_view(purpose="maintenance"))
    entry, _ = past.version(request.version)
    if entry.restricted:
        raise confirmations.cannot_show_error(past.path)
    now = revision_of(past.on_disk)
    what = f"Replace {past.path} (revision {now[:12]}) with" if past.on_disk else f"Bring back {past.path} as"
    return Question(f"{what} this text?\n\n{entry.text}", {"base": request.base or now, "path": past.path})
