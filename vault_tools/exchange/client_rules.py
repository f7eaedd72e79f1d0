"""Which instruction files a coding client loads by itself, and the rules that they have now."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.exchange import sources
from vault_tools.exchange.client_folders import find_client_folders
from vault_tools.exchange.readers import instruction_files

# Codex cuts a project's instructions here, so the rules of a longer file may not arrive.
_CODEX_BYTES = 32_768
# A line of a CLAUDE.md that brings in another file.
_CLAUDE_IMPORT = r"(?m)^@([^\s\0]+\.md)[ \t\r]*$"


def load_rules(client: str, root: Path, cwd: Path) -> set[str]:
    """Return each rule that `client` has when it starts in `cwd`, worded as an import would store it."""
    rules = set()
    for file in _list_files(client, root, cwd):
        source = sources.file_at(file, (file.name,))
        if not isinstance(source, sources.Source):
            continue
        try:
            rules |= instruction_files.list_wordings(source)
        except (OSError, VaultError):
            continue
    return rules


def _list_files(client: str, root: Path, cwd: Path) -> list[Path]:
    """Return the files that the client surely loads, if they exist. A rule given twice does less harm."""
    folders = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root)]
    clients = find_client_folders()
    match client:
        case "claude":
            return list(_list_claude_files(clients.claude, folders))
        case "codex":
            files = [_choose_codex_file(folder) for folder in folders]
            whole = [file for file in files if file.is_file() and file.stat().st_size <= _CODEX_BYTES]
            return [_choose_codex_file(clients.codex), *whole]
        case "grok":
            # It reads a project's files only in a trusted folder, which a hook cannot tell.
            return [clients.grok / "AGENTS.md", clients.claude / "CLAUDE.md"]
        case "gemini":
            return [folder / "GEMINI.md" for folder in (Path.home() / ".gemini", *folders)]
        case "cursor":
            return [root / "AGENTS.md"]
        case "copilot":
            return [root / "AGENTS.md", root / ".github/copilot-instructions.md"]
    return []


def _list_claude_files(home: Path, folders: list[Path]) -> Iterator[Path]:
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    of_project = [folder / name for folder in folders for name in names if (folder / name).is_file()]
    if not of_project:
        yield from (folder / "AGENTS.md" for folder in folders)
    for file in filter(Path.is_file, [home / "CLAUDE.md", *of_project]):
        yield file
        yield from _list_claude_imports(file)
    for folder in (home, *(folder / ".claude" for folder in folders)):
        yield from folder.glob("rules/**/*.md")


def _list_claude_imports(file: Path) -> list[Path]:
    try:
        text = file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    return [file.parent / os.path.expanduser(name) for name in re.findall(_CLAUDE_IMPORT, text)]


def _choose_codex_file(folder: Path) -> Path:
    override = folder / "AGENTS.override.md"
    return override if override.is_file() else folder / "AGENTS.md"
