"""Tells an agent that a project has decisions and chats to search, without any of their words."""

import posixpath
import re

from vault_tools.core.session import Session
from vault_tools.services import loading
from vault_tools.text.display import counted
from vault_tools.vault.visibility import View

_CHECKPOINT_NAME = r"\d{5}-\w+\.md"


def describe(session: Session, view: View) -> str:
    """Return the line with the counts and the commands that search them, or nothing if there are none."""
    counts = []
    if decisions := len(session.file_index.files(view, ["logs"])):
        counts.append(f"{counted(decisions, 'decision')} (`memory search --kind decision`)")
    if chats := _count_chats(session, view):
        counts.append(f"{counted(chats, 'chat')} (`memory search --kind conversation`)")
    return f"On record: {', '.join(counts)}." if counts else ""


def _count_chats(session: Session, view: View) -> int:
    """Count by the files' names, since indexing a large import would outlast a hook's deadline."""
    chats = set()
    for path in loading.paths_in(session, view, ["conversations"]):
        folder, name = posixpath.split(path)
        chats.add(folder if re.fullmatch(_CHECKPOINT_NAME, name) else path)
    return len(chats)
