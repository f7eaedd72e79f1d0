"""The form in which each client takes a hook's answer. None of them ever says `allow`."""

from __future__ import annotations

import os

from vault_tools.frontends.hooks.payloads import Payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

Answer = dict[str, object]

# Claude Code's name for each event, for a payload that does not name its own.
EVENT_NAMES = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before-tool": "PreToolUse",
    "after-tool": "PostToolUse",
    "subagent-start": "SubagentStart",
}


class Claude:
    """Claude Code's form, on which the others build."""

    name = "claude"
    # Whether context from the hook before a call reaches the model.
    tells_before = True
    # Whether context from a session's start or a prompt does.
    takes_session_context = True
    # Whether the person is shown an answer's `systemMessage`.
    shows_messages = True
    # Where it cuts the reason for a denial, if it leaves no room for a whole lesson.
    reason_chars: int | None = None

    def context(self, event_name: str, text: str) -> Answer:
        """Return the answer that adds `text` to the conversation."""
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def denial(self, reason: str) -> Answer:
        """Return the answer that stops a call."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": EVENT_NAMES["before-tool"], **decision}}


class Codex(Claude):
    """Codex takes Claude Code's form, and fails a hook for any key that it does not know."""

    name = "codex"


class Grok(Claude):
    """Grok takes Claude Code's form, but only around a tool call."""

    name = "grok"
    reason_chars = 256
    takes_session_context = False
    shows_messages = False


class Copilot(Claude):
    """GitHub Copilot CLI takes the same keys, at the top."""

    name = "copilot"
    shows_messages = False

    def context(self, event_name: str, text: str) -> Answer:
        return {"additionalContext": text}

    def denial(self, reason: str) -> Answer:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


class Gemini(Claude):
    """Gemini CLI has a denial of its own."""

    name = "gemini"
    tells_before = False

    def denial(self, reason: str) -> Answer:
        return {"decision": "deny", "reason": reason}


class Cursor(Claude):
    """Cursor has its own form, even for the hooks that it takes from Claude Code's settings."""

    name = "cursor"
    tells_before = False
    shows_messages = False

    def context(self, event_name: str, text: str) -> Answer:
        return {"additional_context": text}

    def denial(self, reason: str) -> Answer:
        return {"permission": "deny", "agent_message": reason}


DIALECTS = {dialect.name: dialect for dialect in (Claude, Codex, Grok, Copilot, Gemini, Cursor)}

_GEMINI_EVENTS = ("BeforeTool", "AfterTool", "BeforeAgent")


def choose(named: str | None, payload: Payload, environ: Mapping[str, str]) -> Claude:
    """Return the dialect of the client that is calling. Grok and Cursor also run the hooks of others."""
    if environ.get("GROK_HOOK_EVENT") or payload.has("hookEventName"):
        return Grok()
    if payload.has("workspace_roots"):
        return Cursor()
    if named in DIALECTS:
        return DIALECTS[named]()
    if payload.text("hook_event_name") in _GEMINI_EVENTS:
        return Gemini()
    if payload.has("tool_result"):
        return Copilot()
    if "rollout-" in os.path.basename(payload.text("transcript_path")):
        return Codex()
    return Claude()
