"""Keeps the text of a write that failed, so that nobody has to think of it again."""

import dataclasses
from typing import Any

from vault_tools.core import requests
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.local import stores
from vault_tools.text.phrases import sentences
from vault_tools.vault import naming, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.secrets.detection import find_secrets


def text_of(request: Any) -> str:
    """Return the prose in a request as Markdown, or nothing if the request is marked restricted."""
    values = dataclasses.asdict(request)
    if values.get("confidentiality") == "restricted":
        return ""
    request_type: Any = type(request)
    marked = {parameter.name for parameter in requests.parameters(request_type) if parameter.arg.is_prose}
    prose: dict[str, str] = {name: value for name, value in values.items() if name in marked and value}
    # `content` is a whole file, so it is kept as it is, ready for `--content-file`.
    if "content" in prose:
        return prose["content"]
    return "\n".join(f"## {name.replace('_', ' ').capitalize()}\n{value}\n" for name, value in prose.items())


def keep_text(session: Session, error: VaultError, text: str) -> VaultError:
    """Save `text` to a private file, and return `error` with a hint that says where.

    What is restricted or secret is never left lying about.
    """
    opens_sealed_entries = session.command.name.startswith("restricted")
    if not text.strip() or opens_sealed_entries:
        return error
    if documents.parse("unsaved.md", text.encode()).restricted or find_secrets(text):
        whereabouts = "No copy of the text was kept, since it is confidential."
    else:
        whereabouts = _save(session, text)
    error.hint = sentences(error.hint, whereabouts)
    return error


def _save(session: Session, text: str) -> str:
    """Write `text` to a new file, and return a sentence that says where it is, or else holds it."""
    file = stores.UNSAVED_TEXT.path(session.vault) / f"{naming.new_id()}.md"
    try:
        private_files.make_private(file.parent)
        file.write_bytes(text.encode())
    except OSError:
        return f"Your text could not be kept on disk, so here it is:\n{text}"
    return f"Your text is kept in {file}."
