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

# Nobody closes an editor this quickly: it has handed the file to a window, and not waited.
_TOO_QUICK_SECONDS = 1


@dataclass(frozen=True)
class Edit(Request[Written]):
    """The arguments of `memory edit`."""

    path: Entry
    _: KW_ONLY
    reason: Reason = ""
    allow_secret: AllowSecret = False


def edit(session: Session, request: Edit) -> Written:
    """Save what the person leaves in their editor. A new or empty file starts as a blank lesson."""
    path, within = entry_changes.writable_path(session, request.path)
    old = paths.read(session.vault.root, path)
    if old:
        entry_changes.require_unsealed(path, old)
    data = _run_editor(session, path, old)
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


def _run_editor(session: Session, path: str, old: bytes | None) -> bytes:
    """Return what the person leaves in the editor, and tell them if that is what they were shown."""
    file_name = path.rpartition("/")[2]
    shown = old or _compose_blank_lesson(file_name)
    started = time.monotonic()
    data = editor.edit_in_editor(shown, file_name)
    if data != shown:
        return data
    if not old:
        message = f"{path} was left blank, so nothing was saved."
        raise VaultError("cancelled", message, "Fill it in and save it.")
    warning = "Nothing was changed."
    if time.monotonic() - started < _TOO_QUICK_SECONDS:
        warning += " If your editor is still open, give EDITOR its --wait flag."
    session.warn(warning)
    return data


def _compose_blank_lesson(file_name: str) -> bytes:
    title = file_name[: -len(".md")].replace("-", " ").capitalize()
    parts = {"premise": "", "guidance": "", "why": ""}
    return editing.compose("lesson", title, parts, {}).encode()
