"""The form in which each client takes a hook's answer. None of them ever says `allow`."""

from collections.abc import Mapping

from vault_tools.frontends.hooks.payloads import Payload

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
    """Claude Code's form, which Codex shares. Codex fails a hook for any key that it does not know."""

    # Whether context from the hook before a call reaches the model.
    tells_before = True
    # Whether context from a session's start or a prompt does.
    takes_session_context = True

    def context(self, event_name: str, text: str) -> Answer:
        """Return the answer that adds `text` to the conversation."""
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def denial(self, reason: str) -> Answer:
        """Return the answer that stops a call."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": EVENT_NAMES["before-tool"], **decision}}


class Grok(Claude):
    """Grok takes Claude Code's form, but only around a tool call."""

    takes_session_context = False


class Copilot(Claude):
    """GitHub Copilot CLI takes the same keys, at the top."""

    def context(self, event_name: str, text: str) -> Answer:
        return {"additionalContext": text}

    def denial(self, reason: str) -> Answer:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


class Gemini(Claude):
    """Gemini CLI has a denial of its own."""

    tells_before = False

    def denial(self, reason: str) -> Answer:
        return {"decision": "deny", "reason": reason}


class Cursor(Claude):
    """Cursor has its own form, even for the hooks that it takes from Claude Code's settings."""

    tells_before = False

    def context(self, event_name: str, text: str) -> Answer:
        return {"additional_context": text}

    def denial(self, reason: str) -> Answer:
        return {"permission": "deny", "agent_message": reason}


DIALECTS = {
    "claude": Claude,
    "codex": Claude,
    "grok": Grok,
    "copilot": Copilot,
    "gemini": Gemini,
    "cursor": Cursor,
}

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
    return Claude()
