"""`memory commit`: commit what was edited by hand."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import AllowSecret, Reason, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.services.hand_edits import commit_hand_edits
from vault_tools.vault.hand_edits import Held


@dataclass(frozen=True)
class Committed(Result):
    workspace: str
    commit: str
    paths: list[str]
    held: list[Held]

    @property
    def exit_code(self) -> int:
        return 1 if self.held else 0

    def blocks(self) -> Iterator[Block]:
        more = f" and {len(self.paths) - 10} more" if len(self.paths) > 10 else ""
        yield Line(
            f"Committed {', '.join(self.paths[:10])}{more}" if self.paths else "Nothing was committed."
        )
        yield from (Line(f"Held back: {held.reason}", "red") for held in self.held)


@dataclass(frozen=True, kw_only=True)
class Commit(Request[Committed]):
    reason: Reason = ""
    allow_secret: AllowSecret = False


def commit(session: Session, request: Commit) -> Committed:
    made, paths, held = commit_hand_edits(session, request.reason, request.allow_secret)
    return Committed(session.vault.workspace, made, paths, held)
