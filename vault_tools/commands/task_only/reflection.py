"""The task `reflection.record`: count turns, and say when a reflection is due."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from vault_tools.core.blocks import Block
from vault_tools.core.requests import Arg, Conversation, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import reflection_progress
from vault_tools.services import saved_conversations

if TYPE_CHECKING:
    pass


@dataclass(frozen=True)
class Tally(Result):
    conversation: str
    unreviewed: int
    review_due: bool

    def blocks(self) -> Iterator[Block]:
        return saved_conversations.due_lines(self.review_due, self.unreviewed)


@dataclass(frozen=True, kw_only=True)
class Count(Request[Tally]):
    conversation: Conversation
    count: Annotated[int, Arg("how many turns have passed since the last call", "N")] = 1


def count(session: Session, request: Count) -> Tally:
    slug = session.project()
    folder = saved_conversations.conversation_folder(slug, request.conversation)
    now = reflection_progress.update(
        session.vault, slug, folder, lambda p: p._replace(counted=p.counted + request.count)
    )
    waiting = now.waiting(
        len(
            saved_conversations.read_parts(
                session, session.view(), folder, saved_conversations.part_paths(session, folder)
            ).turns
        )
    )
    return Tally(request.conversation, waiting, waiting >= reflection_progress.DUE_TURNS)
