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

# The other areas record what happened, and that is never rewritten.
_CHANGEABLE_AREAS = (*layout.GUIDANCE, layout.README, "imports", "handoffs")
# How much of a revision the person is shown when they are asked.
_REVISION_CHARS = 12


@dataclass(frozen=True)
class Rollback(Request[Written]):
    """An entry, and the version to bring back."""

    path: Entry
    version: Annotated[str, Arg(VERSION_HELP, "VERSION")]
    _: KW_ONLY
    base: OptionalBase = None
    reason: Reason = ""


def rollback(session: Session, request: Rollback) -> Written:
    """Write an earlier version again, as a new commit."""
    from vault_tools.services import storing

    past = _find_history(session, request.path)
    if layout.area_of(past.path) not in _CHANGEABLE_AREAS:
        raise VaultError(
            "bad_path",
            f"{past.path} is a record, and is never rolled back.",
            "Write a new one, as with `memory log write`.",
        )
    data = past.find_version(request.version).data
    base = lookup.require_base(session, past.path, request.base, revision_of(past.on_disk), needed=False)
    reason = f"Back to version {request.version}. {request.reason}"
    return storing.store(session, past.path, base, data, [past.path], reason=reason)


def confirm_rollback(session: Session, request: Rollback) -> Question:
    """Return the question that shows a person the text to be brought back.

    Their yes holds only for the path and the revision that they were asked about.
    """
    past = _find_history(session, request.path)
    entry = past.find_version(request.version).entry
    if entry.restricted:
        raise confirmations.cannot_show_error(past.path)
    current = revision_of(past.on_disk)
    if past.on_disk:
        question = f"Replace {past.path} (revision {current[:_REVISION_CHARS]}) with this text?"
    else:
        question = f"Bring back {past.path} as this text?"
    return Question(f"{question}\n\n{entry.text}", {"base": request.base or current, "path": past.path})


def _find_history(session: Session, typed: str) -> EntryHistory:
    return EntryHistory(session, typed, session.lenient_view(purpose="maintenance"))
