"""What the hooks that add context share: their result, and the record of what was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.local import hook_state
from vault_tools.services.context_text import ContextPack, Item, Piece

Client = Annotated[str, Arg("the client that calls, such as claude or codex", "NAME")]


@dataclass(frozen=True)
class Injection(Result):
    """What the model is told. `text` is empty when there is nothing to say."""

    text: str

    def blocks(self) -> Iterator[Block]:
        return map(Line, self.text.split("\n"))


@dataclass(frozen=True, kw_only=True)
class HookEvent(Request[Injection]):
    """What every event of a client has."""

    conversation: Annotated[str, Arg("the client's session id", "ID")] = ""


def was_given(piece: Piece, given: set[str]) -> bool:
    """Return whether a piece was given before, by itself or as part of its whole file."""
    whole_file = piece._replace(section=None)
    return _digest_piece(piece) in given or _digest_piece(whole_file) in given


def is_new(item: Item, given: set[str]) -> bool:
    """Return whether a conversation has not had this item of a pack."""
    if item.piece:
        return not was_given(item.piece, given)
    return _digest_item(item) not in given


def record_injection(session: Session, conversation: str, pack: ContextPack, given_before: set[str]) -> None:
    """Record what the model is given: for later prompts, for `curate` and for `status`."""
    given = given_before | set(map(_digest_item, pack.items))
    hook_state.set_given(session.vault, conversation, given)
    paths = [source.path for source in pack.sources]
    usage.record(session.vault, paths)
    event = session.command.name.removeprefix("hook ")
    hook_state.note_injection(session.vault, event, paths, len(pack.text))


def _digest_item(item: Item) -> str:
    return _digest_piece(item.piece) if item.piece else hook_state.digest(item.text)


def _digest_piece(piece: Piece) -> str:
    """Return what is remembered of a piece. It changes with the text and with the state of the premise."""
    return hook_state.digest(piece.place, piece.source.revision, piece.failure)
