"""`memory hook subagent-start`: give a subagent the context that its parent had."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.commands.hook.injection import Client, HookEvent, Injection, record_injection
from vault_tools.commands.hook.session_start import opening_pack
from vault_tools.core.requests import Arg
from vault_tools.core.session import Session


@dataclass(frozen=True, kw_only=True)
class SubagentStart(HookEvent):
    """A subagent has started. It has its parent's session id, and none of its parent's context."""

    agent: Annotated[str, Arg("the subagent's id", "ID")] = ""
    client: Client = ""


def subagent_start(session: Session, request: SubagentStart) -> Injection:
    """Return the project's context pack, or nothing in a paused project."""
    if session.is_paused:
        return Injection("")
    pack = opening_pack(session, request.conversation, request.client)
    # A subagent gets no prompts, so what it was given need not be remembered.
    record_injection(session, "", pack, set())
    return Injection(pack.text)
