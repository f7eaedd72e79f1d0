"""The `hook` commands: what a client's model is told when a session starts, and with each prompt."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.local import bindings, hook_state
from vault_tools.services import context_text, loading
from vault_tools.services.context_text import ContextPack, Piece
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import counted

# Claude Code cuts a hook's text at 10,000 characters, and Codex at about as many bytes.
_START_BYTES = 9_000
# The part of that which is kept for the closing lines.
_CLOSING_BYTES = 600
# Any prompt may bring this much, so it is room for only a few lessons.
_PROMPT_BYTES = 4_000
# A real session id is much shorter. A longer one must not crowd out the other closing lines.
_CONVERSATION_ID_CHARS = 100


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


@dataclass(frozen=True, kw_only=True)
class SessionStart(HookEvent):
    """A session has started, been resumed or been compacted."""

    resumed: Annotated[bool, Arg("the model still has what it was given before")] = False


@dataclass(frozen=True, kw_only=True)
class PromptSent(HookEvent):
    """The person has sent a prompt."""

    prompt: Annotated[str, Arg("what the person wrote")] = ""


def session_start(session: Session, request: SessionStart) -> Injection:
    """Return the project's context pack and what waits for the person, or nothing in a paused project."""
    from vault_tools.services import context_pack, scratch

    if _is_paused(session):
        return Injection("")
    pack = ContextPack(_START_BYTES, context_text.count_bytes)
    pack.add_text(context_pack.project_instructions(session))

    def add_notes() -> None:
        scratch.add_conversation_notes(pack, session, request.conversation)

    # What changes from session to session comes last, in room that is the same whatever it says.
    with pack.reserve(_CLOSING_BYTES):
        context_pack.fill(pack, session, session.lenient_view(), query=[], add_notes=add_notes)
    for line in _closing_lines(session, request.conversation):
        pack.add_text(line)

    hook_state.drop_old_conversations(session.vault)
    given_before: set[str] = set()
    if request.resumed:
        given_before = hook_state.load_given(session.vault, request.conversation)
    _record_injection(session, request.conversation, pack, given_before)
    return Injection(pack.text)


def prompt(session: Session, request: PromptSent) -> Injection:
    """Return the entries that clearly bear on a prompt and are new to the conversation, or else nothing."""
    if _is_paused(session) or not request.prompt.strip():
        return Injection("")
    pack = ContextPack(_PROMPT_BYTES, context_text.count_bytes)
    given_before = hook_state.load_given(session.vault, request.conversation)
    _add_relevant(pack, session, request.prompt, given_before)
    if not pack.pieces:
        return Injection("")
    _record_injection(session, request.conversation, pack, given_before)
    return Injection(pack.text)


def _is_paused(session: Session) -> bool:
    return session.slug in bindings.load(session.vault).paused


def _add_relevant(pack: ContextPack, session: Session, prompt_text: str, given_before: set[str]) -> None:
    """Add what bears on the prompt and was not given before. Of an entry that is too long, add the title."""
    from vault_tools.services import prompt_relevance

    view = session.lenient_view()
    premises = PremiseTester(session)
    for hit in prompt_relevance.clearly_relevant(session, view, prompt_text):
        pointer = f"{hit.title}\n(Too long to give here: `memory read` shows it.)"
        for entry in load_visible(session, view, [hit.path]):
            for piece in context_text.split_into_pieces(entry, premises, hit.section):
                if _was_given(piece, given_before):
                    continue
                if not pack.add_pieces([piece]):
                    pack.add_pieces([piece._replace(text=pointer)])


def _closing_lines(session: Session, conversation: str) -> Iterator[str]:
    """Yield the lines about the state of the vault and the conversation that end a session's context."""
    from vault_tools.exchange.sync import sync_status
    from vault_tools.vault import pending_erasure

    if erasure := pending_erasure.find(session.vault.root):
        yield f"Tell the person: {erasure.notice}"
    if waiting := _count_waiting(session):
        yield f"Waiting, to be opened only when the person asks: {', '.join(waiting)}."
    sync = sync_status.read(session.vault)
    if sync and (sync.unsynced or sync.must_rewrite):
        yield f"The vault was {sync}."
    if conversation:
        yield f"This conversation, for `--conversation`: {conversation[:_CONVERSATION_ID_CHARS]}"


def _count_waiting(session: Session) -> list[str]:
    """Return the counts of handoffs, candidates and scratch notes, each with the command that shows them.

    Nobody has said yes to their text, so none of it is given.
    """
    from vault_tools.services import scratch
    from vault_tools.vault.format import candidates

    view = session.lenient_view()
    handoffs = list(load_visible(session, view, loading.paths_in(session, view, ["handoffs"])))
    proposed = [
        candidate
        for candidate in candidates.waiting(session.vault.root)
        if candidate.proposal.slug in (None, session.slug)
    ]
    notes = scratch.count_project_notes(session)
    counts = []
    if handoffs:
        counts.append(f"{counted(len(handoffs), 'handoff')} (`memory handoff read`)")
    if proposed:
        counts.append(f"{counted(len(proposed), 'candidate')} (`memory inbox`)")
    if notes:
        counts.append(f"{counted(notes, 'scratch note')} (`memory scratch`)")
    return counts


def _digest_piece(piece: Piece) -> str:
    """Return what is remembered of a piece. It changes with the text and with the state of the premise."""
    return hook_state.digest(piece.place, piece.source.revision, piece.failure)


def _was_given(piece: Piece, given: set[str]) -> bool:
    """Return whether a piece was given before, by itself or as part of its whole file."""
    whole_file = piece._replace(section=None)
    return _digest_piece(piece) in given or _digest_piece(whole_file) in given


def _record_injection(session: Session, conversation: str, pack: ContextPack, given_before: set[str]) -> None:
    """Record what the model is given: for later prompts, for `curate` and for `status`."""
    given = given_before | {_digest_piece(piece) for piece in pack.pieces}
    hook_state.set_given(session.vault, conversation, given)
    paths = [source.path for source in pack.sources]
    usage.record(session.vault, paths)
    event = session.command.name.removeprefix("hook ")
    hook_state.note_injection(session.vault, event, paths, len(pack.text))
