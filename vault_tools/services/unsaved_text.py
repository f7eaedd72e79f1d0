"""Keeps the text of a write that failed, so that nobody has to think of it again."""

import dataclasses
from typing import Any

from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.vault import naming, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.secrets.detection import find_secrets

FOLDER = "unsaved"

_PROSE = ("title", "premise", "guidance", "what", "why", "instead_of", "text")


def text_of(request: Any) -> str:
    values = dataclasses.asdict(request)
    if values.get("confidentiality") == "restricted":
        return ""
    parts = (
        f"## {name.replace('_', ' ').capitalize()}\n{values[name]}\n" for name in _PROSE if values.get(name)
    )
    return values.get("content") or "\n".join(parts)


def keep_text(session: Session, error: VaultError, text: str) -> VaultError:
    """`error`, now saying where `text` is. What is restricted or secret is never left lying about."""
    if not text.strip() or session.command.name.startswith("restricted"):
        return error
    if documents.parse("draft.md", text.encode()).restricted or find_secrets(text):
        error.hint += " No copy of the text was kept, since it is confidential."
        return error
    file = session.vault.state / FOLDER / f"{naming.new_id()}.md"
    try:
        private_files.make_private(file.parent)
        file.write_bytes(text.encode())
        error.hint += f" Your text is kept in {file}."
    except OSError:
        error.hint += f" Your text could not be kept on disk, so here it is:\n{text}"
    return error
