"""A person's own edits: in an editor that we open, or anywhere and committed afterwards."""

import time
from dataclasses import KW_ONLY, dataclass

from vault_tools.errors import VaultError
from vault_tools.operations import changes, drafts, editor, storing
from vault_tools.operations.requests import AllowSecret, Entry, Reason, Request
from vault_tools.operations.results import Result, Written
from vault_tools.operations.session import Session
from vault_tools.vault import editing, hand_edits, paths
from vault_tools.vault.hand_edits import Held
from vault_tools.vault.text import decode, revision_of
from vault_tools.vault.writer import ANYWHERE


@dataclass(frozen=True)
class Edit(Request[Written]):
    path: Entry
    _: KW_ONLY
    reason: Reason = ""
    allow_secret: AllowSecret = False


@dataclass(frozen=True)
class Committed(Result):
    workspace: str
    commit: str
    paths: list[str]
    held: list[Held]

    @property
    def exit_code(self) -> int:
        return 1 if self.held else 0


@dataclass(frozen=True, kw_only=True)
class Commit(Request[Committed]):
    reason: Reason = ""
    allow_secret: AllowSecret = False


def edit(session: Session, request: Edit) -> Written:
    """A path that does not exist yet starts as a blank lesson."""
    path, within = changes.writable_path(session, request.path)
    old, name = paths.read(session.vault.root, path), path.rpartition("/")[2]
    if old:
        changes.require_open(path, old)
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
        raise drafts.rescued(session, error, decode(data, path)) from None


def commit(session: Session, request: Commit) -> Committed:
    with session.writer.locked() as repository:
        ready, held = hand_edits.find(repository, request.allow_secret)
        made, changed = repository.head_id(), [change.path for change in ready]
        if ready:
            subject = f"edit by hand: {changed[0] if len(ready) == 1 else f'{len(ready)} files'}"
            made = session.write(ready, subject, ANYWHERE, request.reason, request.allow_secret)
    return Committed(
        session.vault.workspace, made, changed, [Held(path, str(why)) for path, why in held.items()]
    )
