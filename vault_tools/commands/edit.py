"""`memory edit`: open an entry in the person's editor."""

import time
from dataclasses import KW_ONLY, dataclass

from vault_tools.core.requests import AllowSecret, Entry, Reason, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services import editor, entry_changes, storing, unsaved_text
from vault_tools.text.decoding import decode
from vault_tools.vault import paths
from vault_tools.vault.format import editing
from vault_tools.vault.revisions import revision_of


@dataclass(frozen=True)
class Edit(Request[Written]):
    path: Entry
    _: KW_ONLY
    reason: Reason = ""
    allow_secret: AllowSecret = False


def edit(session: Session, request: Edit) -> Written:
    """A path that does not exist yet starts as a blank lesson."""
    path, within = entry_changes.writable_path(session, request.path)
    old, name = paths.read(session.vault.root, path), path.rpartition("/")[2]
    if old:
        entry_changes.require_unsealed(path, old)
    blank = dict.fromkeys(("premise", "guidance", "why"), "")
    shown = old or editing.compose("lesson", name[:-3].replace("-", " ").capitalize(), blank, {}).encode()
    started = time.monotonic()
    data = editor.edited(shown, name)
    if data == shown and old is None:
        raise VaultError(
            "cancelled", f"{path} was left blank, so it was not created.", "Fill it in and save it."
        )
    if data == shown:
        quick = time.monotonic() - started < 1
        session.warn(
            "Nothing was changed." + " If your editor is still open, give EDITOR its --wait flag." * quick
        )
    try:
        return storing.store(
            session,
            path,
            revision_of(old),
            data,
            within,
            reason=request.reason,
            allow_secret=request.allow_secret,
        )
    except VaultError as error:
        raise unsaved_text.keep_text(session, error, decode(data, path)) from None
