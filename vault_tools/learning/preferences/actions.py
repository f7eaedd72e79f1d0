"""What a tool call, or a setting, shows of a preference."""

import re

from vault_tools.learning.preferences.signals import AVOID, Signal
from vault_tools.learning.preferences.word_lists import cue, tools, topics

_ACCEPTED = ("accept", "accepted", "approve", "approved", "allow", "allowed")
_REFUSED = ("reject", "rejected", "deny", "denied", "decline", "declined", "undo", "revert", "reverted")
# Nobody chooses these over something else.
_PLAIN = re.compile(
    r"bash|sh|shell|exec\w*|run_\w+|read\w*|write\w*|(?:multi)?edit|glob|apply_patch|task|web\w+|mcp__.*|todo\w+"
    r"|git|ls|cat|cd|cp|mv|rm|mkdir|echo|head|tail|pwd|sed|python[\d.]*|node|memory|sudo"
)
_SHELLS = ("bash", "sh", "shell", "exec_command", "run_terminal_command")
_PREFIX = re.compile(r"^(?:\w+=\S* +|(?:sudo|time|env|npx|uvx|python[\d.]* -m) +)*(?:\S*/)?")


def of_tool(tool: str, command: str, failed: bool, action: str) -> list[Signal]:
    tool, command = tool.casefold(), command.casefold()
    line = command if tool in _SHELLS else command or tool
    programs = [_PREFIX.sub("", part.strip()).partition(" ")[0] for part in re.split(r"&&|[;\n]", line)]
    named = [
        tools()[name] for name in dict.fromkeys([tool, *programs]) if name in tools() and name not in _SHELLS
    ]
    is_other = not named and not _PLAIN.fullmatch(tool) and re.fullmatch(r"\w[\w.-]{0,40}", tool)
    if action in _REFUSED:
        if rule := _risk(line):
            return [Signal(rule, "ask", "inference")]
        names = [tool] if is_other else [known.name for known in named[:1]]
        return [Signal(f"tool:{name}", AVOID, "inference") for name in names]
    if failed or (action and action not in _ACCEPTED):
        return []
    if is_other and action:
        return [Signal(f"tool:{tool}", "prefer", "inference")]
    # Where nobody said yes, an agent's own default shows nothing; it only speaks against its rivals.
    return [
        Signal(
            known.key,
            known.name if (action and not _PLAIN.fullmatch(known.name)) or not known.is_default else "",
            "inference",
        )
        for known in named
    ]


def of_setting(key: str, value: str) -> Signal:
    """`output.style` is the key `output:style`. A known tool, or a known value, goes under its own key."""
    words = re.findall(r"\w[\w-]*", key.casefold())
    if not words:
        raise ValueError('its "key" has no letters or digits')
    name, lowered = ":".join(word[:40] for word in words[:4]), value.casefold()
    plain = re.sub("[_-]", ":", name)
    if lowered in tools() and re.search("tool|manager|runner|formatter|linter|editor|shell|search", name):
        return Signal(tools()[lowered].key, tools()[lowered].name, "setting")
    for topic in topics():
        if plain == topic.key.replace("-", ":") or (
            topic.key.startswith("output:") and plain == topic.key[7:]
        ):
            name = topic.key
            if topic.value and cue(topic.section).fullmatch(lowered):
                return Signal(name, topic.value, "setting")
    return Signal(name, value, "setting", f"`{key}` is set to `{value}`.")


def _risk(command: str) -> str | None:
    command = re.sub(r"\bgit push(?! .*(?:--force|-f\b)).*", "push", command)
    risks = (topic for topic in topics() if topic.key.startswith("safety:") and not topic.context)
    return next((topic.key for topic in risks if cue(topic.section).search(command)), None)
