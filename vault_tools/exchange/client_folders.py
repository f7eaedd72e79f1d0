"""Finds the folders in which coding clients keep their rules, memories and transcripts."""

import os
from pathlib import Path
from typing import NamedTuple


class ClientFolders(NamedTuple):
    """The folder of each client whose place a variable can move."""

    claude: Path
    codex: Path
    grok: Path


def find_client_folders() -> ClientFolders:
    """Return each client's folder, whether or not it exists."""
    return ClientFolders(
        claude=_find_folder("CLAUDE_CONFIG_DIR", "~/.claude"),
        codex=_find_folder("CODEX_HOME", "~/.codex"),
        grok=_find_folder("GROK_HOME", "~/.grok"),
    )


def _find_folder(variable: str, default: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default))
