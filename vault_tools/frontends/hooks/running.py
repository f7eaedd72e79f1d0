"""Runs a hook so that it never fails and never keeps its host waiting."""

from __future__ import annotations

import _thread
import os
import sys

from vault_tools.frontends import caller_input
from vault_tools.frontends.hooks import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Every event, and how long its host may be kept waiting. A session's start may have an index to build.
# Grok waits five seconds before a call.
DEADLINE_SECONDS = {
    "session-start": 8.0,
    "subagent-start": 8.0,
    "prompt": 3.0,
    "before-tool": 4.0,
    "after-tool": 4.0,
    "observe": 3.0,
}
_UNKNOWN_EVENT_SECONDS = 1.0
# A model's server gets this share of the time. The rest is for answering without it.
_MODEL_SERVER_SHARE = 0.6


def main(argv: list[str], payload: bytes | None = None) -> int:
    """Print the answer to an event, and return 0: other codes drop the person's prompt or deny the call.

    `payload` is the hook's input, if that has been read already.
    """
    if _is_disabled(os.environ):
        return 0
    event = argv[0] if argv else ""
    answers: list[str] = []

    # `threading` would do the same, and add a tenth to the time of a hook around a tool call.
    working = _thread.allocate_lock()

    def work() -> None:
        try:
            data = caller_input.read_hook_input() if payload is None else payload
            answers.append(answer(event, data, os.environ, argv[1:]))
        finally:
            working.release()

    seconds = DEADLINE_SECONDS.get(event, _UNKNOWN_EVENT_SECONDS)
    working.acquire()
    _thread.start_new_thread(work, ())
    working.acquire(timeout=seconds)
    if not answers:
        problem = f"It gave up after {seconds:.0f} seconds. `memory index --rebuild` builds a missing index."
        events.note_failure(event, problem)
        os._exit(0)
    sys.stdout.write(answers[0])
    sys.stdout.flush()
    return 0


def answer(event: str, payload: bytes, environ: Mapping[str, str], options: list[str] | None = None) -> str:
    """Return the text to print, which is empty if there is nothing to say or anything goes wrong."""
    if _is_disabled(environ):
        return ""
    try:
        if event not in DEADLINE_SECONDS:
            raise ValueError(f"There is no such event. The events are: {', '.join(DEADLINE_SECONDS)}.")
        model_seconds = DEADLINE_SECONDS[event] * _MODEL_SERVER_SHARE
        output = events.HookCall(event, payload, environ, options or [], model_seconds).answer()
    except Exception as error:
        events.note_failure(event, str(error) or type(error).__name__)
        return ""
    if not output:
        return ""

    import json

    return json.dumps(output, ensure_ascii=False) + "\n"


def _is_disabled(environ: Mapping[str, str]) -> bool:
    return environ.get("AGENT_MEMORY_DISABLE", "") not in ("", "0")
