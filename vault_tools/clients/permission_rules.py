"""Permission rules, from the levels in the table of operations: allow R and A, ask for P."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from vault_tools.clients import launcher
from vault_tools.clients.parts import Entry


class Row(Protocol):
    @property
    def level(self) -> str: ...
    @property
    def frontends(self) -> tuple[str, ...]: ...


class PermissionRules(NamedTuple):
    """`allow` and `ask` are the first words of commands. `tools` are the MCP tools that need no prompt."""

    allow: list[str]
    ask: list[str]
    tools: list[str]


def from_table(spellings: Mapping[str, Row]) -> PermissionRules:
    typed = {name: row for name, row in spellings.items() if "cli" in row.frontends}
    allow = ["help", "--help", *(name for name, row in typed.items() if row.level != "P")]
    ask = (_widest(name, allow) for name, row in typed.items() if row.level == "P")
    tools = (name for name, row in spellings.items() if "mcp" in row.frontends and row.level != "P")
    return PermissionRules(allow, list(dict.fromkeys(ask)), [name.replace(" ", "_") for name in tools])


def as_entries(
    rules: PermissionRules, table: str, more_allowed: Iterable[str], for_grok: bool
) -> list[Entry]:
    """In the form of Claude Code and Grok, which match a command's text and so need each spelling."""
    listed = [
        (decision, f"Bash({program} {words} *)")
        for decision, commands in (("allow", rules.allow), ("ask", rules.ask))
        for program in ("memory", launcher.spelled())
        for words in commands
    ]
    if for_grok:
        # There `x *` does not cover `x` alone.
        listed += [
            (decision, rule.replace(" *)", ")"))
            for decision, rule in listed
            if rule.startswith("Bash(memory ")
        ]
    listed += [("allow", rule) for rule in more_allowed]
    return [Entry((table, decision), rule, listed=True) for decision, rule in listed]


def as_starlark(rules: PermissionRules) -> str:
    """Codex's form. It runs an allowed command outside its sandbox, so only our own launchers count."""
    lines = ["# Written by `memory install`, which replaces this file on an update."]
    for words in (*rules.allow, *rules.ask):
        decision = '"allow"' if words in rules.allow else '"prompt", justification="needs a person"'
        lines.append(f"prefix_rule(pattern={json.dumps(['memory', *words.split()])}, decision={decision})")
    paths = json.dumps([str(launcher.path()), str(launcher.on_path())], ensure_ascii=False)
    return "\n".join([*lines, f'host_executable(name="memory", paths={paths})', ""])


def _widest(name: str, allowed: list[str]) -> str:
    """The fewest leading words of `name` that no allowed command starts with."""
    words = name.split()
    prefixes = (" ".join(words[:count]) for count in range(1, len(words)))
    return next((p for p in prefixes if not any(f"{other} ".startswith(f"{p} ") for other in allowed)), name)
