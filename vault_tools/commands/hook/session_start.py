"""`memory hook session-start`: give a new session its context."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from vault_tools.commands.hook.injection import (
    Client,
    HookEvent,
    Injection,
    is_new,
    record_injection,
)
from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.local import conversation_marks, hook_state, stores
from vault_tools.local.conversation_marks import ConversationMarks
from vault_tools.services import (
    context_text,
    evidence_counts,
    loading,
    reminding,
    team_notices,
    trigger_counts,
)
from vault_tools.services.context_text import ContextPack
from vault_tools.text.display import counted
from vault_tools.vault.visibility import View

# Claude Code cuts a hook's text at 10,000 characters, and Codex at about as many bytes.
_START_BYTES = 9_000
# The part of that which is kept for the closing lines.
_CLOSING_BYTES = 600
# A real session id is much shorter. A longer one must not crowd out the other closing lines.
_CONVERSATION_ID_CHARS = 100


@dataclass(frozen=True)
class Opening(Injection):
    """What the model is told at a session's start, and a `message` that only the person sees."""

    message: str = ""


@dataclass(frozen=True, kw_only=True)
class SessionStart(HookEvent):
    """A session has started, been resumed or been compacted."""

    resumed: Annotated[bool, Arg("the model still has what it was given before")] = False
    discarded: Annotated[bool, Arg("the client would not pass the context on")] = False
    shows_messages: Annotated[bool, Arg("the client can show a message to the person")] = False
    client: Client = ""


def session_start(session: Session, request: SessionStart) -> Opening:
    """Return the project's context pack and what waits for the person, or nothing in a paused project."""
    marks_folder = str(stores.CONVERSATION_MARKS.path(session.vault))
    conversation_marks.drop_idle(marks_folder)
    trigger_counts.drop_oldest(session.vault)
    if not request.resumed:
        # After a compaction, every lesson may fire again.
        ConversationMarks(marks_folder, request.conversation).clear()
    if request.discarded or session.is_paused:
        return Opening("")
    pack = opening_pack(session, request.conversation, request.client)
    hook_state.drop_old_conversations(session.vault)
    given_before: set[str] = set()
    if request.resumed:
        given_before = hook_state.load_given(session.vault, request.conversation)
        pack = _keep_new(pack, given_before)
    message = ""
    if request.shows_messages:
        message = reminding.announce_candidates(session)
    if not pack.items:
        return Opening("", message)
    record_injection(session, request.conversation, pack, given_before)
    return Opening(pack.text, message)


def _keep_new(pack: ContextPack, given_before: set[str]) -> ContextPack:
    """Return a pack of only the items that the conversation has not had."""
    news = ContextPack(_START_BYTES, context_text.count_bytes)
    for item in pack.items:
        if is_new(item, given_before):
            news.add_item(item)
    return news


def opening_pack(session: Session, conversation: str, client: str) -> ContextPack:
    """Return the context pack with which an agent starts."""
    from vault_tools.services import context_pack, project_instructions, scratch

    view = session.lenient_view()
    pack = ContextPack(_START_BYTES, context_text.count_bytes)
    pack.add_text(project_instructions.describe(session))

    def add_notes() -> None:
        scratch.add_conversation_notes(pack, session, conversation)

    # What changes from session to session comes last, in room that is the same whatever it says.
    with pack.reserve(_CLOSING_BYTES):
        context_pack.fill(pack, session, view, query=[], add_notes=add_notes, client=client)
    for line in _list_closing_lines(session, view, conversation):
        pack.add_text(line)
    return pack


def _list_closing_lines(session: Session, view: View, conversation: str) -> Iterator[str]:
    """Yield the lines about the state of the vault and the conversation that end a session's context."""
    from vault_tools.exchange.sync import sync_status
    from vault_tools.vault import pending_erasure

    if erasure := pending_erasure.find(session.vault.root):
        yield f"Tell the person: {erasure.notice}"
    if waiting := _count_waiting(session, view):
        yield f"Waiting, to be opened only when the person asks: {', '.join(waiting)}."
    if untrusted := team_notices.describe_untrusted(session):
        yield untrusted
    if counts := evidence_counts.describe(session, view):
        yield counts
    sync = sync_status.read(session.vault)
    if sync and (sync.unsynced or sync.must_rewrite):
        yield f"The vault was {sync}."
    if conversation:
        yield f"This conversation, for `--conversation`: {conversation[:_CONVERSATION_ID_CHARS]}"


def _count_waiting(session: Session, view: View) -> list[str]:
    """Return the counts of handoffs, candidates and scratch notes, each with the command that shows them.

    Nobody has said yes to their text, so none of it is given.
    """
    from vault_tools.services import scratch
    from vault_tools.vault.format import candidates

    handoffs = list(loading.load_visible(session, view, loading.paths_in(session, view, ["handoffs"])))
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
