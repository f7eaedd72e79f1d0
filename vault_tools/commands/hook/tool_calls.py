"""`memory hook before-tool` and `memory hook after-tool`: bring the lessons that a call triggers.

The frontend runs these only when the trigger cache has to be made anew, or a context pack is due.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from vault_tools.commands.hook.injection import Client, Injection, record_injection
from vault_tools.core.requests import Arg, Request
from vault_tools.core.session import Session
from vault_tools.learning import recurring_errors
from vault_tools.local import stores
from vault_tools.local.conversation_marks import SESSION_CONTEXT, ConversationMarks
from vault_tools.services import trigger_cache
from vault_tools.text.context_markers import OPEN
from vault_tools.triggers import firing
from vault_tools.triggers.calls import ToolCall, ToolEvent
from vault_tools.vault import limits

_CALL = Arg("what the tool runs, writes or reads", "JSON", limit=limits.HOOK_BYTES, is_json=True)


@dataclass(frozen=True)
class ToolReply(Injection):
    """With `holds`, the call is denied and `text` is the reason."""

    holds: bool = False


@dataclass(frozen=True, kw_only=True)
class ToolUse(Request[ToolReply]):
    """A tool call that is about to be made, or has been made."""

    conversation: Annotated[str, Arg("the client's session id", "ID")] = ""
    agent: Annotated[str, Arg("the id of the subagent that makes the call", "ID")] = ""
    call_id: Annotated[str, Arg("the client's id for the call", "ID")] = ""
    call: Annotated[str, _CALL] = "{}"
    tells_before: Annotated[bool, Arg("the client passes on context from before a call")] = True
    reason_chars: Annotated[int | None, Arg("where the client cuts a denial's reason", "CHARS")] = None
    needs_context: Annotated[bool, Arg("the client discards the context of a session's start")] = False
    failed: Annotated[bool, Arg("the client says that the command failed")] = False
    client: Client = ""

    def event(self) -> ToolEvent:
        """Return it in the form that triggers are matched against."""
        return ToolEvent(
            call=ToolCall(**json.loads(self.call)),
            conversation=self.conversation,
            agent=self.agent,
            call_id=self.call_id,
            tells_before=self.tells_before,
            reason_chars=self.reason_chars,
            failed=self.failed,
        )


def before_tool(session: Session, request: ToolUse) -> ToolReply:
    """Hold a call that a lesson warns of."""
    reply = firing.before_call(trigger_cache.refresh(session), request.event())
    return ToolReply(reply.text, holds=reply.holds)


def after_tool(session: Session, request: ToolUse) -> ToolReply:
    """Return the lessons about a call's files and output, or else a context pack that is still due."""
    text = recurring_errors.answer_call(trigger_cache.refresh(session), request.event())
    # Both would be more than a client takes, so the pack waits for the next result.
    if text or not request.needs_context:
        return ToolReply(text)
    return ToolReply(_late_context(session, request))


def _late_context(session: Session, request: ToolUse) -> str:
    """Return the context of a session's start, once for each agent."""
    from vault_tools.commands.hook.session_start import opening_pack

    marks_folder = str(stores.CONVERSATION_MARKS.path(session.vault))
    is_due = False
    with suppress(OSError):
        is_due = ConversationMarks(marks_folder, request.conversation, request.agent).claim(SESSION_CONTEXT)
    if not is_due or session.is_paused or _printed_a_pack(request.event().call):
        return ""
    pack = opening_pack(session, request.conversation, request.client)
    record_injection(session, request.conversation, pack, set())
    return pack.text


def _printed_a_pack(call: ToolCall) -> bool:
    """Return whether the agent has just asked for the pack itself, as its instructions tell it to."""
    return "memory context" in call.command and OPEN in call.output
