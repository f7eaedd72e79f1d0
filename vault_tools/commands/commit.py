"""`memory commit`: commit what was edited by hand."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllowSecret, Reason, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.services.hand_edits import commit_hand_edits
from vault_tools.text.display import name_some
from vault_tools.vault.hand_edits import Held

# How many paths the text names. The JSON has all.
_SHOWN_PATHS = 10


@dataclass(frozen=True)
class Committed(Result):
    """The hand edits that were committed, and those that were held back."""

    workspace: str
    commit: str
    paths: list[str]
    held: list[Held]

    @property
    def exit_code(self) -> int:
        return 1 if self.held else 0

    def blocks(self) -> Iterator[Block]:
        if self.paths:
            yield Line(f"Committed {name_some(self.paths, _SHOWN_PATHS)}")
        else:
            yield Line("Nothing was committed.")
        for held in self.held:
            yield Line(f"Held back: {held.reason}", "red")


@dataclass(frozen=True, kw_only=True)
class Commit(Request[Committed]):
    """The arguments of `memory commit`."""

    reason: Reason = ""
    allow_secret: AllowSecret = False


def commit(session: Session, request: Commit) -> Committed:
    """Commit every hand edit that may enter the history."""
    made = commit_hand_edits(session, request.reason, request.allow_secret)
    return Committed(workspace=session.vault.workspace, commit=made.commit, paths=made.paths, held=made.held)
