"""Commits what a person has edited by hand."""

from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.vault import hand_edits
from vault_tools.vault.hand_edits import Held
from vault_tools.vault.writer import ANYWHERE


class HandEditCommit(NamedTuple):
    commit: str
    paths: list[str]
    held: list[Held]


def commit_hand_edits(session: Session, reason: str = "", allow_secret: bool = False) -> HandEditCommit:
    """Commit every hand edit that may enter the history, and report those that are held back."""
    with session.writer.locked() as repository:
        ready, errors = hand_edits.find(repository, allow_secret)
        commit_id = repository.head_id()
        paths = [change.path for change in ready]
        if ready:
            what = paths[0] if len(paths) == 1 else f"{len(paths)} files"
            commit_id = session.write(ready, f"edit by hand: {what}", ANYWHERE, reason, allow_secret)
    return HandEditCommit(commit_id, paths, [Held(path, str(error)) for path, error in errors.items()])
