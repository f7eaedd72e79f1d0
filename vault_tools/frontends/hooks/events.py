"""Turns each of a client's events into a command, and the command's result into the client's answer."""

from __future__ import annotations

from itertools import pairwise

from vault_tools.frontends.hooks import dialects
from vault_tools.frontends.hooks.dialects import Answer
from vault_tools.frontends.hooks.payloads import Payload
from vault_tools.local.conversation_marks import SESSION_CONTEXT, ConversationMarks
from vault_tools.triggers.calls import Reply, ToolEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# The start of a prompt says what it is about; the rest of a long one is pasted text.
_PROMPT_CHARS = 20_000
_OUR_COMMAND = r"(?:^|[\s/;&|])memory\s"


class HookCall:
    """One run of `memory hook EVENT [--client NAME] [--observe]`. Other options are ignored."""

    def __init__(
        self, event: str, data: bytes, environ: Mapping[str, str], options: list[str], model_seconds: float
    ) -> None:
        self._model_seconds = model_seconds
        self._event = event
        self._payload = Payload(data)
        self._observes = event == "observe" or "--observe" in options
        client = dict(pairwise(options)).get("--client")
        self._dialect = dialects.choose(client, self._payload, environ)

    def answer(self) -> Answer | None:
        """Return what the client is to be given, if anything."""
        if self._observes:
            self._observe()
        reply = self._reply()
        if reply.holds:
            return self._dialect.denial(reply.text)
        answer: Answer = {}
        if reply.text:
            answer = self._context(reply.text)
        if reply.message:
            answer["systemMessage"] = reply.message
        return answer or None

    def _context(self, text: str) -> Answer:
        event_name = self._payload.text("hook_event_name") or dialects.EVENT_NAMES[self._event]
        return self._dialect.context(event_name, text)

    def _reply(self) -> Reply:
        payload = self._payload
        if self._event in ("before-tool", "after-tool"):
            return self._answer_tool_call()
        if self._event == "session-start":
            return self._start_session()
        if not self._dialect.takes_session_context or self._event == "observe":
            return Reply()
        if self._event == "subagent-start":
            return Reply(
                self._run("hook subagent-start", agent=payload.agent, client=self._dialect.name).text
            )
        prompt = payload.text("prompt")[:_PROMPT_CHARS].replace("\0", " ")
        return Reply(self._run("hook prompt", prompt=prompt).text)

    def _start_session(self) -> Reply:
        result = self._run(
            "hook session-start",
            resumed=self._payload.text("source") in ("resume", "fork"),
            # Even a client that discards the answer has to say that its model starts afresh.
            discarded=not self._dialect.takes_session_context,
            shows_messages=self._dialect.shows_messages,
            client=self._dialect.name,
        )
        return Reply(result.text, message=result.message)

    def _answer_tool_call(self) -> Reply:
        """Answer from the trigger cache while that is current: loading a command takes far longer."""
        from vault_tools.learning import recurring_errors
        from vault_tools.triggers import cache, firing

        event = self._tool_event()
        is_before = self._event == "before-tool"
        needs_context = not is_before and not self._dialect.takes_session_context
        current = cache.find_current(self._payload.cwd)
        if current and needs_context:
            marks = ConversationMarks(current.target.marks_folder, event.conversation, event.agent)
            needs_context = not marks.has(SESSION_CONTEXT)
        if current and not needs_context:
            if is_before:
                return firing.before_call(current, event)
            return Reply(recurring_errors.answer_call(current, event))

        result = self._run(
            f"hook {self._event}",
            call=_to_json(vars(event.call)),
            agent=event.agent,
            call_id=event.call_id,
            tells_before=event.tells_before,
            reason_chars=event.reason_chars,
            needs_context=needs_context,
            failed=event.failed,
            client=self._dialect.name,
        )
        return Reply(result.text, result.holds)

    def _tool_event(self) -> ToolEvent:
        return ToolEvent(
            call=self._payload.tool_call(),
            conversation=self._payload.conversation,
            agent=self._payload.agent,
            call_id=self._payload.text("tool_use_id"),
            tells_before=self._dialect.tells_before,
            reason_chars=self._dialect.reason_chars,
            failed=self._payload.exit_code not in (None, 0),
        )

    def _observe(self) -> None:
        """Report a prompt or a shell command to `observe`. Its failure must not cost the call its lessons."""
        event = self._observed_event()
        if event is None:
            return
        try:
            self._dispatch("observe", {"events": _to_json(event)})
        except Exception as error:
            note_failure(self._event, str(error))

    def _observed_event(self) -> dict[str, object] | None:
        import re

        payload = self._payload
        if payload.text("prompt").strip():
            return {"source": "behaviour", "text": payload.text("prompt")}
        command = payload.tool_call().command
        # Our own commands show no taste, and the words of a `forget` must not be kept.
        if not command.strip() or re.search(_OUR_COMMAND, command):
            return None
        call_id = payload.text("tool_use_id")
        event_id = f"{payload.conversation}:{call_id}" if call_id else None
        return {"id": event_id, "tool": "shell", "command": command, "exit_code": payload.exit_code}

    def _run(self, command: str, **values: object) -> Any:
        return self._dispatch(command, {"conversation": self._payload.conversation, **values})

    def _dispatch(self, command: str, values: dict[str, object]) -> Any:
        """Run a command for the project that the client's folder is bound to."""
        from vault_tools.commands.dispatch import dispatch
        from vault_tools.core.caller import Caller, Scope
        from vault_tools.models import time_limit

        scope = Scope(pwd=self._payload.cwd, from_binding=True)
        with time_limit.limit_to(self._model_seconds):
            return dispatch(command, values, scope, Caller(frontend="cli", source="hook"))


def note_failure(event: str, message: str) -> None:
    """Leave a failure for `memory status` to show, if even that can be done."""
    try:
        from vault_tools.local import hook_state

        hook_state.note_failure(event, message)
    except Exception:
        return


def _to_json(value: object) -> str:
    import json

    return json.dumps(value)
