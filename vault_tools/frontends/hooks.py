"""`memory hook EVENT`: a client's JSON in, context out. It never fails and never keeps its host waiting."""

import json
import os
import sys
import threading
from collections.abc import Mapping
from typing import Any

from vault_tools.vault.limits import FILE_BYTES

EVENTS = {"session-start": "SessionStart", "prompt": "UserPromptSubmit"}
DEADLINE_SECONDS = {"session-start": 8.0, "prompt": 3.0, "observe": 3.0}
PROMPT_CHARS = 20_000


def main(argv: list[str], payload: bytes | None = None) -> int:
    """Always 0: clients take 2 as an order to drop the person's prompt."""
    event, answers = "".join(argv[:1]), list[str]()
    if _is_disabled(os.environ):
        return 0

    def work() -> None:
        answers.append(answer(event, _input() if payload is None else payload, os.environ))

    worker, seconds = threading.Thread(target=work, daemon=True), DEADLINE_SECONDS.get(event, 1.0)
    worker.start()
    worker.join(seconds)
    if not answers:
        _failed(
            event, f"It gave up after {seconds:.0f} seconds. `memory index --rebuild` builds a missing index."
        )
        os._exit(0)
    sys.stdout.write(answers[0])
    sys.stdout.flush()
    return 0


def answer(event: str, payload: bytes, environ: Mapping[str, str]) -> str:
    """The text to print, which is empty if there is nothing to say or anything goes wrong."""
    # Grok runs Claude Code's hooks and discards what they print.
    if _is_disabled(environ) or (environ.get("GROK_HOOK_EVENT") and event in EVENTS):
        return ""
    try:
        text = _context(event, payload)
    except Exception as error:
        _failed(event, str(error) or type(error).__name__)
        return ""
    output = {"hookSpecificOutput": {"hookEventName": EVENTS.get(event), "additionalContext": text}}
    return json.dumps(output, ensure_ascii=False) + "\n" if text else ""


def _context(event: str, payload: bytes) -> str:
    from vault_tools.commands.dispatch import dispatch
    from vault_tools.core.caller import Caller, Scope

    if event not in DEADLINE_SECONDS:
        raise ValueError(f"There is no such event. The events are: {', '.join(DEADLINE_SECONDS)}.")
    try:
        sent = json.loads(payload.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        sent = None
    if not isinstance(sent, dict) or not isinstance(sent.get("cwd"), str):
        raise ValueError("Its input was not a JSON object with a `cwd`.")
    if event == "observe":
        _observe(sent)
        return ""
    values: dict[str, object] = {"conversation": sent.get("session_id")}
    if event == "prompt":
        values["prompt"] = str(sent.get("prompt") or "")[:PROMPT_CHARS].replace("\0", " ")
    else:
        values["resumed"] = sent.get("source") in ("resume", "fork")
    text: str = dispatch(
        f"hook {event}", values, Scope(pwd=sent["cwd"], from_binding=True), Caller("cli", "hook")
    ).text
    return text


def _observe(sent: dict[str, Any]) -> None:

    from vault_tools.commands import observe
    from vault_tools.commands.dispatch import dispatch
    from vault_tools.core.caller import Caller, Scope

    if events := observe.of_hook(sent):
        scope = Scope(pwd=sent["cwd"], from_binding=True)
        dispatch("observe", {"events": events}, scope, Caller("cli", "hook"))


def _is_disabled(environ: Mapping[str, str]) -> bool:
    return environ.get("AGENT_MEMORY_DISABLE", "") not in ("", "0")


def _input() -> bytes:
    """Unbuffered, so that a host that never closes the pipe leaves no lock held at the deadline."""
    try:
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            data = bytearray()
            while not stream.isatty() and (piece := stream.read(min(1 << 16, FILE_BYTES - len(data)))):
                data += piece
            return bytes(data)
    except (OSError, AttributeError):
        return b""


def _failed(event: str, message: str) -> None:
    try:
        from vault_tools.local import hook_state

        hook_state.note_failure(event, message)
    except Exception:
        return
