"""`memory hook EVENT`: a client's JSON in, context out. It never fails and never keeps its host waiting."""

import json
import os
import re
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from vault_tools.errors import VaultError
from vault_tools.frontends import caller_input

Payload = dict[str, Any]

# The events that answer with context, and the client's name for each.
EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit"}
# Every event, and how long its host may be kept waiting. A session's start may have an index to build.
DEADLINE_SECONDS = {"session-start": 8.0, "prompt": 3.0, "observe": 3.0}
_UNKNOWN_EVENT_SECONDS = 1.0
# The start of a prompt says what it is about; the rest of a long one is pasted text.
_PROMPT_CHARS = 20_000

_OUR_COMMAND = r"(?:^|[\s/;&|])memory\s"
_EXIT_CODE = r"Exit code (\d{1,3})"


def main(argv: list[str], payload: bytes | None = None) -> int:
    """Print the answer to an event, and return 0: clients take 2 as an order to drop the person's prompt.

    `payload` is the hook's input, if that has been read already.
    """
    if _is_disabled(os.environ):
        return 0
    event = argv[0] if argv else ""
    answers: list[str] = []

    def work() -> None:
        data = caller_input.read_hook_input() if payload is None else payload
        answers.append(answer(event, data, os.environ))

    seconds = DEADLINE_SECONDS.get(event, _UNKNOWN_EVENT_SECONDS)
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(seconds)
    if not answers:
        problem = f"It gave up after {seconds:.0f} seconds. `memory index --rebuild` builds a missing index."
        _note_failure(event, problem)
        os._exit(0)
    sys.stdout.write(answers[0])
    sys.stdout.flush()
    return 0


def answer(event: str, payload: bytes, environ: Mapping[str, str]) -> str:
    """Return the text to print, which is empty if there is nothing to say or anything goes wrong."""
    # Grok runs Claude Code's hooks and discards what they print.
    would_be_discarded = event in EVENTS and environ.get("GROK_HOOK_EVENT")
    if _is_disabled(environ) or would_be_discarded:
        return ""
    try:
        context = _handle(event, payload)
    except Exception as error:
        _note_failure(event, str(error) or type(error).__name__)
        return ""
    if not context:
        return ""
    output = {"hookSpecificOutput": {"hookEventName": EVENTS[event], "additionalContext": context}}
    return json.dumps(output, ensure_ascii=False) + "\n"


def _handle(event: str, data: bytes) -> str:
    """Run an event's command, and return the context for the client's model."""
    if event not in DEADLINE_SECONDS:
        raise ValueError(f"There is no such event. The events are: {', '.join(DEADLINE_SECONDS)}.")
    payload = _parse_payload(data)
    if event == "observe":
        observed = _observed_event(payload)
        if observed:
            _call("observe", payload, events=json.dumps(observed))
        return ""

    conversation = payload.get("session_id")
    if event == "prompt":
        prompt = str(payload.get("prompt") or "")[:_PROMPT_CHARS].replace("\0", " ")
        result = _call("hook prompt", payload, conversation=conversation, prompt=prompt)
    else:
        resumed = payload.get("source") in ("resume", "fork")
        result = _call("hook session-start", payload, conversation=conversation, resumed=resumed)
    context: str = result.text
    return context


def _parse_payload(data: bytes) -> Payload:
    from vault_tools.text.decoding import decode

    try:
        payload = json.loads(decode(data, "The hook's input"))
    except (ValueError, RecursionError, VaultError):
        payload = None
    if not isinstance(payload, dict) or not isinstance(payload.get("cwd"), str):
        raise ValueError("Its input was not a JSON object with a `cwd`.")
    return payload


def _observed_event(payload: Payload) -> dict[str, object] | None:
    """Return the event for `observe` in a payload, if it tells of a prompt or a shell command."""
    prompt = payload.get("prompt")
    if isinstance(prompt, str) and prompt.strip():
        return {"source": "behaviour", "text": prompt}

    command = _nested_value(payload, "tool_input", "command")
    if not isinstance(command, str) or not command.strip():
        return None
    # Our own commands show no taste, and the words of a `forget` must not be kept.
    if re.search(_OUR_COMMAND, command):
        return None
    call_id = payload.get("tool_use_id")
    event_id = call_id and f"{payload.get('session_id')}:{call_id}"
    return {"id": event_id, "tool": "shell", "command": command, "exit_code": _exit_code(payload)}


def _exit_code(payload: Payload) -> object:
    """Return a shell command's exit code. For a failure, Claude Code gives it only in the error's text."""
    if payload.get("hook_event_name") != "PostToolUseFailure":
        return _nested_value(payload, "tool_response", "exit_code")
    found = re.match(_EXIT_CODE, str(payload.get("error")))
    return int(found[1]) if found else 1


def _nested_value(payload: Payload, outer: str, inner: str) -> object:
    section = payload.get(outer)
    return section.get(inner) if isinstance(section, dict) else None


def _call(name: str, payload: Payload, **values: object) -> Any:
    """Run a command for the project that the client's folder is bound to."""
    from vault_tools.commands.dispatch import dispatch
    from vault_tools.core.caller import Caller, Scope

    scope = Scope(pwd=payload["cwd"], from_binding=True)
    return dispatch(name, values, scope, Caller(frontend="cli", source="hook"))


def _is_disabled(environ: Mapping[str, str]) -> bool:
    return environ.get("AGENT_MEMORY_DISABLE", "") not in ("", "0")


def _note_failure(event: str, message: str) -> None:
    """Leave the failure for `memory status` to show, if even that can be done."""
    with suppress(Exception):
        from vault_tools.local import hook_state

        hook_state.note_failure(event, message)
