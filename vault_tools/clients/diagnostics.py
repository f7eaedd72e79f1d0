"""Reads the clients' own settings for what the installer cannot do and the person should know."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vault_tools.clients import codex_trust, launcher, wanted_parts
from vault_tools.clients.manifest import Choices
from vault_tools.clients.table import CLIENTS

# How the folders of file-syncing services are named.
_SYNCED_FOLDERS = ("icloud", "mobile documents", "dropbox", "onedrive", "google drive", "cloudstorage")


class _Setting(NamedTuple):
    client: str
    file: str
    keys: tuple[str, ...]
    values: tuple[object, ...]


# With one of these values, the client runs commands without asking.
_PROMPTS_OFF = (
    _Setting(
        "claude", "settings.json", keys=("permissions", "defaultMode"), values=("bypassPermissions", "auto")
    ),
    _Setting("codex", "config.toml", keys=("sandbox_mode",), values=("danger-full-access",)),
    _Setting("codex", "config.toml", keys=("approval_policy",), values=("never",)),
    _Setting("grok", "config.toml", keys=("ui", "permission_mode"), values=("always-approve", "auto")),
    _Setting("grok", "config.toml", keys=("ui", "yolo"), values=(True,)),
    _Setting("copilot", "settings.json", keys=("defaultPermissionMode",), values=("allow-all", "assisted")),
)


def left_to_do(choices: Choices, review: str) -> Iterator[str]:
    """Yield what the person still has to do, or might want to, after an installation."""
    yield from filter(None, [path_fix(), codex_trust_fix(choices)])
    without_prompts = " and ".join(clients_without_prompts(choices.clients))
    if without_prompts and review != "strict":
        yield f"Prompts are off in {without_prompts}. Recommended: `memory config set review strict`."
    if "claude" in choices.clients and choices.claude_memory is None and claude_memory_is_on():
        yield (
            'Claude Code\'s own memory is on and may take "remember this" for itself. '
            "`memory install --claude-memory off` turns it off."
        )
    if "copilot" in choices.clients:
        yield "Copilot CLI asks before `memory` commands. Approve each call: a lasting yes covers them all."
    if "cursor" in choices.clients:
        yield "Add to Cursor's user rules: run `memory context --here` before the first task."
    if wanted_parts.login_shell() == "zsh":
        yield "For completion, save the output of `memory completion zsh` as _memory in a folder of $fpath."
    if choices.clients:
        yield "Restart any client that is running."
    yield "`memory import --discover` finds the notes and chats that you already have."


def clients_without_prompts(clients: list[str]) -> list[str]:
    """Return the titles of those `clients` that are set to run commands without asking the person."""
    titles = []
    for setting in _PROMPTS_OFF:
        client = CLIENTS[setting.client]
        if setting.client not in clients or client.title in titles:
            continue
        if client.setting(setting.file, *setting.keys) in setting.values:
            titles.append(client.title)
    return titles


def claude_memory_is_on() -> bool:
    """Return whether Claude Code keeps a memory of its own, as it does by default."""
    return CLIENTS["claude"].setting("settings.json", "autoMemoryEnabled") is not False


def clients_without_hooks(clients: list[str]) -> list[str]:
    """Return the titles of those `clients` that are set to run no hook at all."""
    return [
        CLIENTS[name].title
        for name in ("claude", "copilot")
        if name in clients and CLIENTS[name].setting("settings.json", "disableAllHooks") is True
    ]


def codex_trust_fix(choices: Choices) -> str | None:
    """Return what to do if Codex is set up and does not trust each of our hooks."""
    if "codex" not in choices.clients:
        return None
    events = ", ".join(codex_trust.untrusted_events(choices.observe))
    if not events:
        return None
    return f"Start `codex` and trust the Agent Memory hooks (/hooks). Until then it silently skips {events}."


def path_fix() -> str | None:
    """Return what to do if `memory` on PATH is not the installed command."""
    found = shutil.which("memory")
    if found and Path(found).resolve() in (launcher.path().resolve(), launcher.bin_path().resolve()):
        return None
    folder = launcher.path().parent
    if os.path.exists(launcher.bin_path()):
        folder = launcher.bin_path().parent
    if launcher.is_windows():
        return f'Put {folder} first on Path, under "Edit environment variables for your account".'
    return f'Put {folder} first on PATH. In your shell\'s profile: export PATH="{folder}:$PATH"'


def sync_warning(vault: Path) -> str | None:
    """Return a warning if the vault is in the folder of a file-syncing service."""
    if not any(part.lower().startswith(_SYNCED_FOLDERS) for part in vault.parts):
        return None
    return (
        f"{vault} is in a folder that iCloud, Dropbox or the like syncs, which can corrupt a Git "
        "repository. Keep the vault elsewhere and sync it through a Git remote."
    )
