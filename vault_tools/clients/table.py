"""The coding clients, one row each: where it lives, and the parts that wire it up."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from vault_tools.clients import (
    file_text,
    hook_entries,
    instructions,
    launcher,
    permission_rules,
    settings_entries,
)
from vault_tools.clients.manifest import Choices
from vault_tools.clients.parts import Entry, Form, Part, UnusableError
from vault_tools.clients.permission_rules import PermissionRules
from vault_tools.errors import UsageError
from vault_tools.vault import bundled_files

# What the MCP server, and our own files among a client's, are called.
_NAME = "agent-memory"
# A client starts the server in the project's folder, which then decides the workspace.
_SERVER_ARGUMENTS = ("mcp", "--here")
_OPENCODE_IGNORES_CLAUDE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


class Client(NamedTuple):
    """A coding client. Its folder is `default_folder` below HOME, unless a variable moves it."""

    title: str
    program: str
    default_folder: str
    make_parts: Callable[[Path, Choices, PermissionRules], Iterator[Part]]
    # Each variable, the strongest first, with the way from its value to the folder.
    folder_variables: Mapping[str, str] = {}

    @property
    def folder(self) -> Path:
        """The folder of its settings."""
        for variable, below in self.folder_variables.items():
            if os.environ.get(variable):
                return Path(os.environ[variable], below).expanduser().absolute()
        return Path.home() / self.default_folder

    @property
    def is_present(self) -> bool:
        """Whether this machine has its folder or its program."""
        return self.folder.is_dir() or bool(shutil.which(self.program))

    def parts(self, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
        """Yield what has to be installed for it."""
        return self.make_parts(self.folder, choices, rules)

    def setting(self, file_name: str, *keys: str) -> Any:
        """Return a value in one of its settings files; None if it is not there or the file does not parse."""
        form: Form = "toml" if file_name.endswith(".toml") else "json"
        try:
            settings = settings_entries.parse(file_text.read(self.folder / file_name), form)
        except (OSError, UnusableError):
            return None
        return settings_entries.value_at(settings, *keys)


def _claude_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    yield from _skill_parts(folder / "skills")
    yield _instructions_part(folder / "CLAUDE.md")
    yield _claude_settings_part(folder / "settings.json", choices, rules)
    if choices.mcp:
        # By default this one file is beside Claude Code's folder, and not in it.
        parent = folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
        yield _server_part(parent / ".claude.json", "json", _server_entry("mcpServers", type="stdio"))


def _claude_settings_part(file: Path, choices: Choices, rules: PermissionRules) -> Part:
    is_shared = "grok" in choices.clients or "cursor" in choices.clients
    hooks = hook_entries.as_claude_entries(hook_entries.claude_hooks(choices.observe), is_shared)
    allowed = _allowed_tools(choices, rules)
    for skill in _shipped_skills():
        allowed.append(f"Skill({skill.name})")
        # Claude Code would ask before it reads a reference file, even of a skill that it has loaded.
        allowed.append(permission_rules.reading_rule(file.parent / "skills" / skill.name))
    permissions = permission_rules.as_entries(
        rules, "permissions", allowed, for_grok="grok" in choices.clients
    )
    entries = [*hooks, *permissions]
    what = "hooks, permission rules"
    if choices.claude_memory == "off":
        entries.append(Entry(("autoMemoryEnabled",), False, overrides=True))
        what += ", Claude Code's own memory off"
    return Part(path=file, what=what, form="json", entries=tuple(entries))


def _codex_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    yield from _shared_skill_parts()
    override = folder / "AGENTS.override.md"
    if override.is_file() and override.stat().st_size:
        # Codex reads this one in place of AGENTS.md.
        yield _instructions_part(override)
    else:
        yield _instructions_part(folder / "AGENTS.md")
    hooks = hook_entries.as_entries(hook_entries.codex_hooks(choices.observe))
    yield _hooks_part(folder / "hooks.json", hooks)
    starlark = permission_rules.as_starlark(rules)
    yield Part(path=folder / "rules" / f"{_NAME}.rules", what="permission rules", form="file", text=starlark)
    if choices.mcp:
        approved = {tool: {"approval_mode": "approve"} for tool in rules.tools}
        yield _server_part(folder / "config.toml", "toml", _server_entry("mcp_servers", tools=approved))


def _grok_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    """Yield what Grok does not already read in ~/.claude."""
    yield from _shared_skill_parts()
    reads_claude = _has_claude_in_home(choices)

    def inherits(what: str) -> bool:
        return reads_claude and CLIENTS["grok"].setting("config.toml", "compat", "claude", what) is not False

    if not inherits("agents"):
        yield _instructions_part(folder / "AGENTS.md")
    if not inherits("hooks"):
        hooks = hook_entries.as_entries(hook_entries.claude_hooks(choices.observe))
        yield _hooks_part(folder / "hooks" / f"{_NAME}.json", hooks)

    entries = []
    labels = []
    if not reads_claude:
        entries += permission_rules.as_entries(
            rules, "permission", _allowed_tools(choices, rules), for_grok=True
        )
        labels.append("permission rules")
    if choices.mcp and not inherits("mcps"):
        entries.append(_server_entry("mcp_servers"))
        labels.append("MCP server")
    if entries:
        yield Part(path=folder / "config.toml", what=", ".join(labels), form="toml", entries=tuple(entries))


def _copilot_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    """Yield Copilot CLI's parts. It gets no permission rules, as it keeps those by project and program."""
    yield from _shared_skill_parts()
    yield _instructions_part(folder / "copilot-instructions.md")
    hooks = hook_entries.as_copilot_file(hook_entries.copilot_hooks(choices.observe))
    yield Part(path=folder / "hooks" / f"{_NAME}.json", what="hooks", form="file", text=hooks)
    if choices.mcp:
        server = _server_entry("mcpServers", type="local", tools=["*"])
        yield _server_part(folder / "mcp-config.json", "json", server)


def _gemini_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    # GEMINI_CLI_HOME stands for HOME, so it moves the shared skills too.
    yield from _skill_parts(folder.parent / ".agents" / "skills")
    yield _instructions_part(folder / "GEMINI.md")
    entries = hook_entries.as_gemini_entries(hook_entries.gemini_hooks(choices.observe))
    what = "hooks"
    if choices.mcp:
        entries.append(_server_entry("mcpServers"))
        what += ", MCP server"
    yield Part(path=folder / "settings.json", what=what, form="json", entries=tuple(entries))


def _cursor_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    """Yield Cursor's parts. It gets hooks only if it does not already run Claude Code's."""
    yield from _shared_skill_parts()
    if not _has_claude_in_home(choices):
        hooks = hook_entries.as_cursor_entries(hook_entries.cursor_hooks(choices.observe))
        yield _hooks_part(folder / "hooks.json", hooks)
    if choices.mcp:
        yield _server_part(folder / "mcp.json", "json", _server_entry("mcpServers"))


def _opencode_parts(folder: Path, choices: Choices, rules: PermissionRules) -> Iterator[Part]:
    yield from _shared_skill_parts()
    yield _instructions_part(_find_opencode_instructions(folder))
    if not choices.mcp:
        return
    file = folder / "opencode.jsonc"
    if not file.exists():
        file = folder / "opencode.json"
    # The second format of its settings has the servers one level deeper.
    is_second_format = file.is_file() and b'"servers"' in file.read_bytes()
    keys = ("mcp", "servers", _NAME) if is_second_format else ("mcp", _NAME)
    server = {"type": "local", "command": [str(launcher.path()), *_SERVER_ARGUMENTS]}
    yield _server_part(file, "jsonc", Entry(keys, server))


def _find_opencode_instructions(folder: Path) -> Path:
    """Return the file of instructions that OpenCode reads. A new one would hide those after it."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = [folder / "AGENTS.md", config / "opencode" / "AGENTS.md"]
    if not any(os.environ.get(name) for name in _OPENCODE_IGNORES_CLAUDE):
        files.append(Path.home() / ".claude" / "CLAUDE.md")
    return next(filter(instructions.has_own_text, files), folder / "AGENTS.md")


CLIENTS = {
    "claude": Client(
        title="Claude Code",
        program="claude",
        default_folder=".claude",
        folder_variables={"CLAUDE_CONFIG_DIR": "."},
        make_parts=_claude_parts,
    ),
    "codex": Client(
        title="Codex",
        program="codex",
        default_folder=".codex",
        folder_variables={"CODEX_HOME": "."},
        make_parts=_codex_parts,
    ),
    "grok": Client(
        title="Grok",
        program="grok",
        default_folder=".grok",
        folder_variables={"GROK_HOME": "."},
        make_parts=_grok_parts,
    ),
    "copilot": Client(
        title="Copilot CLI",
        program="copilot",
        default_folder=".copilot",
        folder_variables={"COPILOT_HOME": "."},
        make_parts=_copilot_parts,
    ),
    "gemini": Client(
        title="Gemini CLI",
        program="gemini",
        default_folder=".gemini",
        folder_variables={"GEMINI_CLI_HOME": ".gemini"},
        make_parts=_gemini_parts,
    ),
    "cursor": Client(title="Cursor", program="cursor", default_folder=".cursor", make_parts=_cursor_parts),
    "opencode": Client(
        title="OpenCode",
        program="opencode",
        default_folder=".config/opencode",
        folder_variables={"OPENCODE_CONFIG_DIR": ".", "XDG_CONFIG_HOME": "opencode"},
        make_parts=_opencode_parts,
    ),
}


def present_clients() -> list[str]:
    """Return the names of the clients that this machine has."""
    return [name for name, client in CLIENTS.items() if client.is_present]


def parse_names(typed: list[str]) -> list[str]:
    """Return the clients that the values of `--client` name, in the table's order. `none` names no client."""
    names = []
    for value in typed:
        for word in value.split(","):
            name = word.strip().lower().removesuffix("-code").removesuffix("-cli")
            if name not in CLIENTS and name != "none":
                raise UsageError(
                    f"There is no client {name!r}.", f"Use one of {', '.join(CLIENTS)}, or none."
                )
            names.append(name)
    return [name for name in CLIENTS if name in names]


def choose_clients(typed: list[str]) -> list[str]:
    """Return the clients that were typed, or with none typed those that are present."""
    return parse_names(typed) if typed else present_clients()


def join_titles(names: list[str]) -> str:
    """Return the clients' titles as a list in a sentence."""
    return ", ".join(CLIENTS[name].title for name in names) or "none"


def _has_claude_in_home(choices: Choices) -> bool:
    """Return whether Claude Code is set up in ~/.claude, where other clients look for its files."""
    return "claude" in choices.clients and CLIENTS["claude"].folder == Path.home() / ".claude"


def _shipped_skills() -> list[Path]:
    return sorted(file.parent for file in bundled_files.folder("skills").glob("*/SKILL.md"))


def _skill_parts(folder: Path) -> Iterator[Part]:
    """Yield each skill's SKILL.md, and then the reference files beside it."""
    for skill in _shipped_skills():
        target = folder / skill.name
        texts = {file.name: file.read_text(encoding="utf-8") for file in sorted(skill.glob("*.md"))}
        main_text = texts.pop("SKILL.md")
        main = Part(path=target / "SKILL.md", what="skill", form="file", text=main_text, own_folder=target)
        yield main
        for name, text in texts.items():
            yield Part(path=target / name, what="skill", form="file", text=text, belongs_to=main)


def _shared_skill_parts() -> Iterator[Part]:
    """Yield the skills in the one folder that every client but Claude Code reads."""
    return _skill_parts(Path.home() / ".agents" / "skills")


def _instructions_part(file: Path) -> Part:
    return Part(path=file, what="instructions", form="block", text=instructions.block_text())


def _hooks_part(file: Path, entries: list[Entry]) -> Part:
    return Part(path=file, what="hooks", form="json", entries=tuple(entries))


def _server_part(file: Path, form: Form, entry: Entry) -> Part:
    return Part(path=file, what="MCP server", form=form, entries=(entry,))


def _server_entry(table: str, **more: Any) -> Entry:
    return Entry((table, _NAME), {"command": str(launcher.path()), "args": list(_SERVER_ARGUMENTS), **more})


def _allowed_tools(choices: Choices, rules: PermissionRules) -> list[str]:
    """Return the rules that allow our MCP tools, in the form of Claude Code and Grok."""
    if not choices.mcp:
        return []
    return [f"mcp__{_NAME}__{tool}" for tool in rules.tools]
