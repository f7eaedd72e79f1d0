"""What a client's model is told when a session starts, and when the person sends a prompt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from vault_tools.core.blocks import Block, Line
from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Result
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.local import bindings, hook_state
from vault_tools.services import context_text, loading
from vault_tools.services.context_pack import project_instructions
from vault_tools.services.context_text import ContextPack, Piece
from vault_tools.services.loading import load_visible
from vault_tools.services.premise_tester import PremiseTester
from vault_tools.text.display import counted

# Claude Code cuts a hook's text at 10,000 characters, and Codex at about as many bytes.
START_BYTES = 9_000
CLOSING_BYTES = 600
PROMPT_BYTES = 4_000


@dataclass(frozen=True)
class Injection(Result):
    """`text` is empty when there is nothing to say."""

    text: str

    def blocks(self) -> Iterator[Block]:
        return map(Line, self.text.split("\n"))


@dataclass(frozen=True, kw_only=True)
class Event(Request[Injection]):
    conversation: Annotated[str, Arg("the client's session id", "ID")] = ""


@dataclass(frozen=True, kw_only=True)
class SessionStart(Event):
    resumed: Annotated[bool, Arg("the model still has what it was given before")] = False


@dataclass(frozen=True, kw_only=True)
class Prompt(Event):
    prompt: Annotated[str, Arg("what the person wrote")] = ""


def session_start(session: Session, request: SessionStart) -> Injection:
    from vault_tools.services import context_pack, scratch

    if _is_paused(session):
        return Injection("")
    pack = ContextPack(START_BYTES, context_text.in_bytes)
    pack.say(project_instructions(session))
    # What changes from session to session comes last, in room that is the same whatever it says.
    pack.room -= CLOSING_BYTES
    context_pack.fill(
        pack,
        session,
        session.lenient_view(),
        [],
        partial(scratch.give_window, pack, session, request.conversation),
    )
    pack.room += CLOSING_BYTES
    for line in _closing(session, request.conversation):
        pack.say(line)
    hook_state.drop_old_conversations(session.vault)
    earlier = hook_state.given(session.vault, request.conversation) if request.resumed else set()
    return _injected(session, request, pack, earlier)


def prompt(session: Session, request: Prompt) -> Injection:
    from vault_tools.services import prompt_relevance

    if _is_paused(session) or not request.prompt.strip():
        return Injection("")
    view, premises = session.lenient_view(), PremiseTester(session)
    pack = ContextPack(PROMPT_BYTES, context_text.in_bytes)
    earlier = hook_state.given(session.vault, request.conversation)
    for hit in prompt_relevance.clearly_relevant(session, view, request.prompt):
        for entry in load_visible(session, view, [hit.path]):
            new = [p for p in context_text.pieces(entry, premises, hit.section) if not _is_among(p, earlier)]
            for piece in new:
                pointer = piece._replace(
                    text=f"{hit.title}\n(Too long to give here: `memory read` shows it.)"
                )
                if not pack.give([piece]):
                    pack.give([pointer])
    return _injected(session, request, pack, earlier) if pack.pieces else Injection("")


def _closing(session: Session, conversation: str) -> Iterator[str]:
    from vault_tools.exchange.sync import sync_status
    from vault_tools.vault import pending_erasure

    if erasure := pending_erasure.find(session.vault.root):
        yield f"Tell the person: {erasure.notice}"
    if waiting := _waiting(session):
        yield f"Waiting, to be opened only when the person asks: {waiting}."
    if (sync := sync_status.read(session.vault)) and (sync.unsynced or sync.must_rewrite):
        yield f"The vault was {sync}."
    if conversation:
        yield f"This conversation, for `--conversation`: {conversation[:100]}"


def _waiting(session: Session) -> str:
    from vault_tools.services import scratch
    from vault_tools.vault.format import candidates

    view, root = session.lenient_view(), session.vault.root
    slots = loading.paths_in(session, view, ["handoffs"])
    proposed = [c for c in candidates.waiting(root) if c.proposal.slug in (None, session.slug)]
    counts = (
        (len(list(load_visible(session, view, slots))), "handoff", "handoff read"),
        (len(proposed), "candidate", "inbox"),
        (scratch.count(session), "scratch note", "scratch"),
    )
    return ", ".join(f"{counted(n, noun)} (`memory {command}`)" for n, noun, command in counts if n)


def _is_paused(session: Session) -> bool:
    return session.slug in bindings.bindings(session.vault).paused


def _mark(piece: Piece) -> str:
    return hook_state.digest(piece.place, piece.source.revision, piece.failure)


def _is_among(piece: Piece, marks: set[str]) -> bool:
    return _mark(piece) in marks or _mark(piece._replace(section=None)) in marks


def _injected(session: Session, request: Event, pack: ContextPack, earlier: set[str]) -> Injection:
    hook_state.set_given(session.vault, request.conversation, earlier | set(map(_mark, pack.pieces)))
    usage.note(session.vault, (source.path for source in pack.sources))
    event = session.command.name.removeprefix("hook ")
    hook_state.note_injection(session.vault, event, (source.path for source in pack.sources), len(pack.text))
    return Injection(pack.text)
