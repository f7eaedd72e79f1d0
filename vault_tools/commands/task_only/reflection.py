"""The task `reflection.record`: count turns, and say when a reflection is due."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block
from vault_tools.core.requests import Arg, Conversation, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import reflection_progress
from vault_tools.services import saved_conversations


@dataclass(frozen=True)
class TurnCount(Result):
    """How many of a conversation's turns are unreviewed."""

    conversation: str
    unreviewed: int
    review_due: bool

    def blocks(self) -> Iterator[Block]:
        return saved_conversations.reminder_lines(self.review_due, self.unreviewed)


@dataclass(frozen=True, kw_only=True)
class CountTurns(Request[TurnCount]):
    """Turns that have passed, whether or not they were saved."""

    conversation: Conversation
    count: Annotated[int, Arg("how many turns have passed since the last call", "N")] = 1


def count(session: Session, request: CountTurns) -> TurnCount:
    """Add to a conversation's count of turns, and return how many are unreviewed."""
    slug = session.project()
    folder = saved_conversations.checkpoint_folder(slug, request.conversation)
    progress = reflection_progress.update(
        session.vault, slug, folder, lambda before: before._replace(counted=before.counted + request.count)
    )
    saved = saved_conversations.read_checkpoints(session, session.view(), folder)
    unreviewed = progress.count_waiting(len(saved.turns))
    return TurnCount(
        conversation=request.conversation,
        unreviewed=unreviewed,
        review_due=unreviewed >= reflection_progress.DUE_TURNS,
    )
