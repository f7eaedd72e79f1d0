"""`memory review done`: mark the direct changes so far as seen."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Done
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError
from vault_tools.local import review_marker
from vault_tools.vault.git import history
from vault_tools.vault.git.repository import Repository


@dataclass(frozen=True, kw_only=True)
class MarkSeen(Request[Done]):
    """The options of `memory review done`."""

    commit: Annotated[str | None, Arg("only up to this commit", "COMMIT")] = None


def done(session: Session, request: MarkSeen) -> Done:
    """Mark everything up to the given commit, or else the last one, as seen."""
    with session.writer.locked() as repository:
        commit = _resolve_commit(repository, request.commit) if request.commit else repository.head_id()
        review_marker.mark_seen(session.vault, commit)
    return Done("Marked as seen. The next review lists only what is captured from now on.")


def _resolve_commit(repository: Repository, typed: str) -> str:
    steps = history.steps_of(repository, typed)
    if not steps:
        hint = "Pass the `commit` of `memory review --json`, or leave it out to mark everything."
        raise NotFoundError(f"The vault has no commit {typed[:ECHOED_CHARS]!r}.", hint)
    return steps[0].commit
