"""Makes the clients' permission rules from the table of commands: allow levels R and A, and ask for P."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from vault_tools.clients import launcher
from vault_tools.clients.parts import Entry


class CommandRow(Protocol):
    """What the rules need to know of a command."""

    @property
    def level(self) -> str: ...
    @property
    def frontends(self) -> tuple[str, ...]: ...


class PermissionRules(NamedTuple):
    """`allow` and `ask` are the first words of commands. `tools` are the MCP tools that need no prompt."""

    allow: list[str]
    ask: list[str]
    tools: list[str]


def from_table(spellings: Mapping[str, CommandRow]) -> PermissionRules:
    """Return the rules for the commands, which are given under each of their spellings."""
    allow = ["help", "--help"]
    needs_person = []
    tools = []
    for name, row in spellings.items():
        if row.level == "P":
            if "cli" in row.frontends:
                needs_person.append(name)
            continue
        if "cli" in row.frontends:
            allow.append(name)
        if "mcp" in row.frontends:
            tools.append(name.replace(" ", "_"))
    ask = dict.fromkeys(_shortest_prefix(name, allow) for name in needs_person)
    return PermissionRules(allow=allow, ask=list(ask), tools=tools)


def as_entries(
    rules: PermissionRules, table: str, more_allowed: Iterable[str], for_grok: bool
) -> list[Entry]:
    """Return the rules as Claude Code and Grok keep them, in the lists `allow` and `ask` below `table`.

    Both match a command's text, so each way to call the program needs its own rule.
    """
    programs = ["memory", launcher.shell_word()]
    entries = list(_bash_entries(rules, table, programs, arguments=" *"))
    if for_grok:
        # There `x *` does not cover `x` alone.
        entries += _bash_entries(rules, table, ["memory"], arguments="")
    entries += [Entry((table, "allow"), rule, listed=True) for rule in more_allowed]
    return entries


def reading_rule(folder: Path) -> str:
    """Return the rule with which Claude Code reads the files in a folder."""
    if folder.is_relative_to(Path.home()):
        return f"Read(~/{folder.relative_to(Path.home()).as_posix()}/**)"
    # One slash would start at the settings' folder. A drive is written as its first folder: //c/Users.
    drive = folder.drive.removesuffix(":").lower()
    return f"Read(//{PurePosixPath(drive, *folder.parts[1:])}/**)"


def as_starlark(rules: PermissionRules) -> str:
    """Return the rules as a file for Codex.

    Codex runs an allowed command outside its sandbox, so only our own launchers count as `memory`.
    """
    lines = ["# Written by `memory install`, which replaces this file on an update."]
    lines += [_prefix_rule(words, 'decision="allow"') for words in rules.allow]
    lines += [_prefix_rule(words, 'decision="prompt", justification="needs a person"') for words in rules.ask]
    launchers = json.dumps([str(launcher.path()), str(launcher.bin_path())], ensure_ascii=False)
    lines.append(f'host_executable(name="memory", paths={launchers})')
    return "\n".join(lines) + "\n"


def _bash_entries(rules: PermissionRules, table: str, programs: list[str], arguments: str) -> Iterator[Entry]:
    for decision, commands in (("allow", rules.allow), ("ask", rules.ask)):
        for program in programs:
            for words in commands:
                yield Entry((table, decision), f"Bash({program} {words}{arguments})", listed=True)


def _prefix_rule(words: str, decision: str) -> str:
    pattern = json.dumps(["memory", *words.split()])
    return f"prefix_rule(pattern={pattern}, {decision})"


def _shortest_prefix(name: str, allowed: list[str]) -> str:
    """Return the fewest leading words of `name` that no allowed command starts with."""
    words = name.split()
    for count in range(1, len(words)):
        prefix = words[:count]
        if not any(other.split()[:count] == prefix for other in allowed):
            return " ".join(prefix)
    return name
