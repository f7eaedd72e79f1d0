"""Finds what a tool call, or a setting, shows of a preference."""

import re

from vault_tools.learning.preferences.signals import AVOID, Signal
from vault_tools.learning.preferences.word_lists import Tool, cue, has_cue, tools, topics

_ACCEPTED = ("accept", "accepted", "approve", "approved", "allow", "allowed")
_REFUSED = ("reject", "rejected", "deny", "denied", "decline", "declined", "undo", "revert", "reverted")
# Nobody chooses these over something else.
_BASIC_TOOL = re.compile(
    r"bash|sh|shell|exec\w*|run_\w+|read\w*|write\w*|(?:multi)?edit|glob|apply_patch|task|web\w+|mcp__.*|todo\w+"
    r"|git|ls|cat|cd|cp|mv|rm|mkdir|echo|head|tail|pwd|sed|python[\d.]*|node|memory|sudo"
)
_SHELLS = ("bash", "sh", "shell", "exec_command", "run_terminal_command")
# What may stand before a program's name: variables, wrappers and its folder.
_BEFORE_PROGRAM = re.compile(r"^(?:\w+=\S* +|(?:sudo|time|env|npx|uvx|python[\d.]* -m) +)*(?:\S*/)?")
_NAMES_A_JOB = "tool|manager|runner|formatter|linter|editor|shell|search"

# A key becomes a file's name, so what goes into one is kept short.
_TOOL_NAME = r"\w[\w.-]{0,40}"
_KEY_WORDS = 4
_KEY_WORD_CHARS = 40


def signals_from_tool(tool: str, command: str, failed: bool, action: str) -> list[Signal]:
    """Return what a tool call shows. `action` is what the person did about it, if anything."""
    tool = tool.casefold()
    line = command.casefold()
    if not line and tool not in _SHELLS:
        line = tool
    listed = _find_listed_tools(tool, line)
    is_unlisted_choice = not listed and not _BASIC_TOOL.fullmatch(tool) and re.fullmatch(_TOOL_NAME, tool)

    if action in _REFUSED:
        if safety_key := _find_safety_key(line):
            return [_infer(safety_key, "ask")]
        if listed:
            return [_infer(f"tool:{listed[0].name}", AVOID)]
        if is_unlisted_choice:
            return [_infer(f"tool:{tool}", AVOID)]
        return []
    is_accepted = action in _ACCEPTED
    if failed or (action and not is_accepted):
        return []
    if is_accepted and is_unlisted_choice:
        return [_infer(f"tool:{tool}", "prefer")]
    return [_infer_from_use(used, is_accepted) for used in listed]


def signal_from_setting(key: str, value: str) -> Signal:
    """Return the signal of a setting, in which `output.style` is the key `output:style`.

    A listed tool, or a listed value, goes under its own key.
    """
    words = re.findall(r"\w[\w-]*", key.casefold())
    if not words:
        raise ValueError('its "key" has no letters or digits')
    name = ":".join(word[:_KEY_WORD_CHARS] for word in words[:_KEY_WORDS])
    tool = tools().get(value.casefold())
    if tool and re.search(_NAMES_A_JOB, name):
        return Signal(key=tool.key, value=tool.name, basis="setting")

    matching = [topic for topic in topics() if _names_topic(name, topic.key)]
    for topic in matching:
        if topic.value and cue(topic.section).fullmatch(value.casefold()):
            return Signal(key=topic.key, value=topic.value, basis="setting")
    if matching:
        name = matching[-1].key
    return Signal(key=name, value=value, basis="setting", text=f"`{key}` is set to `{value}`.")


def _infer(key: str, value: str) -> Signal:
    return Signal(key=key, value=value, basis="inference")


def _infer_from_use(tool: Tool, is_accepted: bool) -> Signal:
    """Return the signal of a tool that ran.

    Where nobody said yes, an agent's own default shows nothing; it only speaks against its rivals.
    """
    was_chosen = not tool.is_default or (is_accepted and not _BASIC_TOOL.fullmatch(tool.name))
    return _infer(tool.key, tool.name if was_chosen else "")


def _find_listed_tools(tool: str, line: str) -> list[Tool]:
    """Return the listed tools among the one that was called and the programs of its command line."""
    names = [tool]
    for command in re.split(r"&&|[;\n]", line):
        names.append(_BEFORE_PROGRAM.sub("", command.strip()).partition(" ")[0])
    return [tools()[name] for name in dict.fromkeys(names) if name in tools() and name not in _SHELLS]


def _find_safety_key(line: str) -> str | None:
    """Return the key of the safety rule that a command line falls under."""
    # The arguments of an ordinary push must not read as another risk.
    line = re.sub(r"\bgit push(?! .*(?:--force|-f\b)).*", "push", line)
    for topic in topics():
        if topic.key.startswith("safety:") and not topic.context and has_cue(topic.section, line):
            return topic.key
    return None


def _names_topic(name: str, topic_key: str) -> bool:
    """Return whether a setting's name is a topic's key, with any separators, or that without `output:`."""
    name = re.sub("[_-]", ":", name)
    return name == topic_key.replace("-", ":") or f"output:{name}" == topic_key
