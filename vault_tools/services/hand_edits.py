"""Commits what a person has edited by hand."""

from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.vault import hand_edits
from vault_tools.vault.hand_edits import Held
from vault_tools.vault.write_checks import ANYWHERE


class HandEditCommit(NamedTuple):
    """The paths that were committed and those held back. With no paths, `commit` is the last one."""

    commit: str
    paths: list[str]
    held: list[Held]


def commit_hand_edits(session: Session, reason: str = "", allow_secret: bool = False) -> HandEditCommit:
    """Commit every hand edit that may enter the history, and report those that are held back."""
    with session.writer.locked() as repository:
        changes, objections = hand_edits.find(repository, allow_secret)
        paths = [change.path for change in changes]
        if changes:
            what = paths[0] if len(paths) == 1 else f"{len(paths)} files"
            commit = session.write(changes, f"edit by hand: {what}", ANYWHERE, reason, allow_secret)
        else:
            commit = repository.head_id()
    held = [Held(path, str(objection)) for path, objection in objections.items()]
    return HandEditCommit(commit=commit, paths=paths, held=held)
