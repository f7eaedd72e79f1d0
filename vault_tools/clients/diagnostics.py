"""Reads the clients' own settings for what the installer cannot do and the person should know."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from vault_tools.clients import launcher, wanted_parts
from vault_tools.clients.manifest import Choices
from vault_tools.clients.table import CLIENTS, HOOKS, OBSERVING, hook_command

TRUST_HOOKS = "Start `codex` and trust the Agent Memory hooks (/hooks). Until then it skips them silently."
_SYNCED = ("icloud", "mobile documents", "dropbox", "onedrive", "google drive", "cloudstorage")
_UNPROMPTED = (
    ("claude", "settings.json", ("permissions", "defaultMode"), ("bypassPermissions", "auto")),
    ("codex", "config.toml", ("sandbox_mode",), ("danger-full-access",)),
    ("codex", "config.toml", ("approval_policy",), ("never",)),
    ("grok", "config.toml", ("ui", "permission_mode"), ("always-approve", "auto")),
    ("grok", "config.toml", ("ui", "yolo"), (True,)),
)


def unprompted(clients: list[str]) -> list[str]:
    """The clients that are set to run commands without asking the person."""
    found = (
        CLIENTS[name].title
        for name, file, keys, values in _UNPROMPTED
        if name in clients and CLIENTS[name].setting(file, *keys) in values
    )
    return list(dict.fromkeys(found))


def claude_remembers() -> bool:
    return CLIENTS["claude"].setting("settings.json", "autoMemoryEnabled") is not False


def claude_disables_hooks() -> bool:
    return CLIENTS["claude"].setting("settings.json", "disableAllHooks") is True


def codex_trusts_hooks(choices: Choices) -> bool:
    """Codex keeps its trust under each hook's position in the file."""
    trusted = CLIENTS["codex"].setting("config.toml", "hooks", "state") or {}
    for event, name in (*HOOKS.items(), *(OBSERVING.items() if choices.observe else ())):
        label = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in event)[1:]
        groups = CLIENTS["codex"].setting("hooks.json", "hooks", event)
        places = [
            f"hooks.json:{label}:{row}:{column}"
            for row, group in enumerate(groups if isinstance(groups, list) else [])
            for column, hook in enumerate(group.get("hooks", []))
            if hook.get("command") == hook_command(name)
        ]
        states = [state for key, state in trusted.items() if key.endswith(tuple(places))]
        if not any(state.get("trusted_hash") and state.get("enabled", True) for state in states):
            return False
    return True


def path_problem() -> str | None:
    """What to do if `memory` is not the installed command."""
    found = shutil.which("memory")
    ours = (launcher.path().resolve(), launcher.on_path().resolve())
    if found and Path(found).resolve() in ours:
        return None
    folder = (launcher.on_path() if os.path.exists(launcher.on_path()) else launcher.path()).parent
    return f'Put {folder} first on PATH. In your shell\'s profile: export PATH="{folder}:$PATH"'


def sync_warning(vault: Path) -> str | None:
    if any(part.lower().startswith(_SYNCED) for part in vault.parts):
        return (
            f"{vault} is in a folder that iCloud, Dropbox or the like syncs, which can corrupt a Git "
            "repository. Keep the vault elsewhere and sync it through a Git remote."
        )
    return None


def left_to_do(choices: Choices, review: str) -> Iterator[str]:
    if problem := path_problem():
        yield problem
    if "codex" in choices.clients and not codex_trusts_hooks(choices):
        yield TRUST_HOOKS
    if review != "strict" and (careless := unprompted(choices.clients)):
        yield f"Prompts are off in {' and '.join(careless)}. Recommended: `memory config set review strict`."
    if "claude" in choices.clients and choices.claude_memory is None and claude_remembers():
        yield (
            'Claude Code\'s own memory is on and may take "remember this" for itself. '
            "`memory install --claude-memory off` turns it off."
        )
    if "cursor" in choices.clients:
        yield "Add to Cursor's user rules: run `memory context --here` before the first task."
    if wanted_parts.shell() == "zsh":
        yield "For completion, save the output of `memory completion zsh` as _memory in a folder of $fpath."
    if choices.clients:
        yield "Restart any client that is running."
    yield "`memory import --discover` finds the notes and chats that you already have."
