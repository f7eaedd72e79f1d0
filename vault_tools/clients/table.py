"""The coding clients, one row each: where it lives, and the parts that wire it up."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.clients import instructions, json_text, launcher, permission_rules, toml_text
from vault_tools.clients.manifest import Choices
from vault_tools.clients.parts import Entry, Part, UnusableError
from vault_tools.clients.permission_rules import PermissionRules
from vault_tools.errors import UsageError
from vault_tools.vault import bundled_files

SERVER = "agent-memory"
HOOKS = {"SessionStart": "session-start", "UserPromptSubmit": "prompt"}
HOOK_TIMEOUT_SECONDS = 15
OBSERVING = {"UserPromptSubmit": "observe", "PostToolUse": "observe"}
# A client starts the server in the project's folder, which then decides the workspace.
_SERVES = ("mcp", "--here")


class Client(NamedTuple):
    """Its folder is `default`, below HOME, unless the environment has `variable`."""

    title: str
    program: str
    default: str
    variable: str
    parts: Callable[[Path, Choices, PermissionRules], Iterator[Part]]

    @property
    def folder(self) -> Path:
        return Path(os.environ.get(self.variable) or Path.home() / self.default).expanduser().absolute()

    @property
    def is_present(self) -> bool:
        return self.folder.is_dir() or bool(shutil.which(self.program))

    def setting(self, name: str, *keys: str) -> Any:
        """A value in one of its settings files; None if it is not there or the file does not parse."""
        try:
            text = (self.folder / name).read_text(encoding="utf-8")
            found: Any = toml_text.load(text) if name.endswith(".toml") else json_text.load(text)
        except (OSError, ValueError, UnusableError):
            return None
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found


def _claude(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    yield from _skills(folder / "skills")
    yield _block(folder / "CLAUDE.md")
    skills = [f"Skill({skill.name})" for skill in _shipped_skills()]
    entries = [
        *_hooks(HOOKS),
        *_hooks({**OBSERVING, "PostToolUseFailure": "observe"} if choices.observe else {}),
        *permission_rules.as_entries(
            allowed, "permissions", skills + _tools(choices, allowed), "grok" in choices.clients
        ),
    ]
    if choices.claude_memory == "off":
        entries.append(Entry(("autoMemoryEnabled",), False, overrides=True))
    what = "hooks, permission rules" + ", Claude Code's own memory off" * (choices.claude_memory == "off")
    yield Part(folder / "settings.json", what, "json", entries=tuple(entries))
    if choices.mcp:
        file = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        yield Part(file, "MCP server", "json", entries=(_server("mcpServers", type="stdio"),))


def _codex(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    yield from _skills()
    override = folder / "AGENTS.override.md"
    yield _block(override if override.is_file() and override.stat().st_size else folder / "AGENTS.md")
    observing = _hooks(OBSERVING if choices.observe else {})
    yield Part(folder / "hooks.json", "hooks", "json", entries=_hooks(HOOKS) + observing)
    yield Part(
        folder / "rules" / f"{SERVER}.rules",
        "permission rules",
        "file",
        permission_rules.as_starlark(allowed),
    )
    if choices.mcp:
        approved = {tool: {"approval_mode": "approve"} for tool in allowed.tools}
        yield Part(
            folder / "config.toml", "MCP server", "toml", entries=(_server("mcp_servers", tools=approved),)
        )


def _grok(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    """It discards what hooks print, so none give context. Nothing that it reads in ~/.claude is repeated."""
    yield from _skills()
    shares = "claude" in choices.clients and CLIENTS["claude"].folder == Path.home() / ".claude"

    def inherits(what: str) -> bool:
        return shares and CLIENTS["grok"].setting("config.toml", "compat", "claude", what) is not False

    if not inherits("agents"):
        yield _block(folder / "AGENTS.md")
    if choices.observe and not inherits("hooks"):
        yield Part(folder / "hooks" / f"{SERVER}.json", "hooks", "json", entries=_hooks(OBSERVING))
    permissions = (
        [] if shares else permission_rules.as_entries(allowed, "permission", _tools(choices, allowed), True)
    )
    server = [_server("mcp_servers")] * (choices.mcp and not inherits("mcps"))
    if permissions or server:
        what = ", ".join(["permission rules"] * bool(permissions) + ["MCP server"] * len(server))
        yield Part(folder / "config.toml", what, "toml", entries=(*permissions, *server))


def _gemini(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    yield from _skills()
    yield _block(folder / "GEMINI.md")
    if choices.mcp:
        yield Part(folder / "settings.json", "MCP server", "json", entries=(_server("mcpServers"),))


def _cursor(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    yield from _skills()
    if choices.mcp:
        yield Part(folder / "mcp.json", "MCP server", "json", entries=(_server("mcpServers"),))


def _opencode(folder: Path, choices: Choices, allowed: PermissionRules) -> Iterator[Part]:
    yield from _skills()
    yield _block(folder / "AGENTS.md")
    if choices.mcp:
        file = folder / ("opencode.jsonc" if (folder / "opencode.jsonc").exists() else "opencode.json")
        is_second_format = file.is_file() and b'"servers"' in file.read_bytes()
        keys = ("mcp", "servers", SERVER) if is_second_format else ("mcp", SERVER)
        server = Entry(keys, {"type": "local", "command": [str(launcher.path()), *_SERVES]})
        yield Part(file, "MCP server", "jsonc", entries=(server,))


CLIENTS = {
    "claude": Client("Claude Code", "claude", ".claude", "CLAUDE_CONFIG_DIR", _claude),
    "codex": Client("Codex", "codex", ".codex", "CODEX_HOME", _codex),
    "grok": Client("Grok", "grok", ".grok", "GROK_HOME", _grok),
    "gemini": Client("Gemini CLI", "gemini", ".gemini", "", _gemini),
    "cursor": Client("Cursor", "cursor", ".cursor", "", _cursor),
    "opencode": Client("OpenCode", "opencode", ".config/opencode", "", _opencode),
}


def named(typed: list[str]) -> list[str]:
    """The clients that were typed, or with none typed those that are present."""
    words = [word.strip().lower() for listed in typed for word in listed.split(",")]
    names = [word.removesuffix("-code").removesuffix("-cli") for word in words]
    if unknown := [name for name in names if name not in (*CLIENTS, "none")]:
        raise UsageError(f"There is no client {unknown[0]!r}.", f"Use one of {', '.join(CLIENTS)}, or none.")
    return [name for name, client in CLIENTS.items() if (name in names if names else client.is_present)]


def titles(names: list[str]) -> str:
    return ", ".join(CLIENTS[name].title for name in names) or "none"


def hook_command(event: str) -> str:
    """It exits 0 even if the launcher is gone."""
    return f"{launcher.spelled()} hook {event}" + " || true" * (os.name != "nt")


def _shipped_skills() -> list[Path]:
    return sorted(file.parent for file in bundled_files.folder("skills").glob("*/SKILL.md"))


def _skills(folder: Path | None = None) -> Iterator[Part]:
    for skill in _shipped_skills():
        target = (folder or Path.home() / ".agents" / "skills") / skill.name
        text = (skill / "SKILL.md").read_text(encoding="utf-8")
        yield Part(target / "SKILL.md", "skill", "file", text, claim=target)


def _block(file: Path) -> Part:
    return Part(file, "instructions", "block", instructions.text())


def _hooks(events: dict[str, str]) -> tuple[Entry, ...]:
    handlers = {
        event: {"type": "command", "command": hook_command(name), "timeout": HOOK_TIMEOUT_SECONDS}
        for event, name in events.items()
    }
    return tuple(Entry(("hooks", event), {"hooks": [hook]}, listed=True) for event, hook in handlers.items())


def _server(table: str, **more: Any) -> Entry:
    return Entry((table, SERVER), {"command": str(launcher.path()), "args": list(_SERVES), **more})


def _tools(choices: Choices, allowed: PermissionRules) -> list[str]:
    return [f"mcp__{SERVER}__{tool}" for tool in allowed.tools if choices.mcp]
