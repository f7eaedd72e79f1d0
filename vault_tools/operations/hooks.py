"""What a client's model is told when a session starts, and when the person sends a prompt."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from vault_tools.learning import usage
from vault_tools.operations import hook_notes, packing, reading
from vault_tools.operations.packing import Pack, Piece
from vault_tools.operations.premises import Premises
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Result
from vault_tools.operations.session import Session
from vault_tools.vault import projects
from vault_tools.vault.text import counted

# Claude Code cuts a hook's text at 10,000 characters, and Codex at about as many bytes.
START_BYTES = 9_000
CLOSING_BYTES = 600
PROMPT_BYTES = 4_000
LISTED_SLUGS = 30


@dataclass(frozen=True)
class Injection(Result):
    """`text` is empty when there is nothing to say."""

    text: str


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
    from vault_tools.operations import context, scratch

    if _is_paused(session):
        return Injection("")
    pack = Pack(START_BYTES, packing.in_bytes)
    pack.say(whereabouts(session))
    # What changes from session to session comes last, in room that is the same whatever it says.
    pack.room -= CLOSING_BYTES
    context.fill(
        pack,
        session,
        session.given_view(),
        [],
        partial(scratch.give_window, pack, session, request.conversation),
    )
    pack.room += CLOSING_BYTES
    for line in _closing(session, request.conversation):
        pack.say(line)
    hook_notes.drop_old_conversations(session.vault)
    earlier = hook_notes.given(session.vault, request.conversation) if request.resumed else set()
    return _injected(session, request, pack, earlier)


def prompt(session: Session, request: Prompt) -> Injection:
    from vault_tools.operations import relevance

    if _is_paused(session) or not request.prompt.strip():
        return Injection("")
    view, premises = session.given_view(), Premises(session)
    pack = Pack(PROMPT_BYTES, packing.in_bytes)
    earlier = hook_notes.given(session.vault, request.conversation)
    for hit in relevance.clearly_relevant(session, view, request.prompt):
        for entry in reading.loaded(session, view, [hit.path]):
            new = [p for p in packing.pieces(entry, premises, hit.section) if not _is_among(p, earlier)]
            for piece in new:
                pointer = piece._replace(
                    text=f"{hit.title}\n(Too long to give here: `memory read` shows it.)"
                )
                if not pack.give([piece]):
                    pack.give([pointer])
    return _injected(session, request, pack, earlier) if pack.pieces else Injection("")


def whereabouts(session: Session) -> str:
    """Which flags an agent in this folder passes."""
    assert session.checkout
    flags = f"--pwd {shlex.quote(str(session.checkout.root))} --slug"
    if session.slug:
        return f"This is the project {session.slug}. Pass `{flags} {session.slug}` to `memory`."
    known = projects.slugs(session.vault)
    listed = ", ".join(known[:LISTED_SLUGS]) + ", ..." * (len(known) > LISTED_SLUGS)
    choice = f"one of the existing projects if this is it ({listed}), else " * bool(known)
    return f"This folder has no project yet. Pass `{flags} NAME` to `memory`, with {choice}a new name."


def _closing(session: Session, conversation: str) -> Iterator[str]:
    from vault_tools.exchange.sync import standing
    from vault_tools.vault import unfinished

    if erasure := unfinished.of(session.vault.root):
        yield f"Tell the person: {erasure.notice}"
    if waiting := _waiting(session):
        yield f"Waiting, to be opened only when the person asks: {waiting}."
    if (sync := standing.of(session.vault)) and (sync.unsynced or sync.must_rewrite):
        yield f"The vault was {sync}."
    if conversation:
        yield f"This conversation, for `--conversation`: {conversation[:100]}"


def _waiting(session: Session) -> str:
    from vault_tools.operations import scratch
    from vault_tools.vault import candidates

    view, root = session.given_view(), session.vault.root
    slots = reading.paths_in(session, view, ["handoffs"])
    proposed = [c for c in candidates.waiting(root) if c.proposal.slug in (None, session.slug)]
    counts = (
        (len(list(reading.loaded(session, view, slots))), "handoff", "handoff read"),
        (len(proposed), "candidate", "inbox"),
        (scratch.count(session), "scratch note", "scratch"),
    )
    return ", ".join(f"{counted(n, noun)} (`memory {command}`)" for n, noun, command in counts if n)


def _is_paused(session: Session) -> bool:
    """Also takes the project from the folder's binding, which is all that a hook has to go by."""
    session.slug = session.slug or session.bound
    return session.slug in projects.bindings(session.vault).paused


def _mark(piece: Piece) -> str:
    return hook_notes.digest(piece.place, piece.source.revision, piece.failure)


def _is_among(piece: Piece, marks: set[str]) -> bool:
    return _mark(piece) in marks or _mark(piece._replace(section=None)) in marks


def _injected(session: Session, request: Event, pack: Pack, earlier: set[str]) -> Injection:
    hook_notes.set_given(session.vault, request.conversation, earlier | set(map(_mark, pack.pieces)))
    usage.note(session.vault, (source.path for source in pack.sources))
    event = session.operation.name.removeprefix("hook ")
    hook_notes.note_injection(session.vault, event, (source.path for source in pack.sources), len(pack.text))
    return Injection(pack.text)
