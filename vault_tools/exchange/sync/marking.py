"""Gives a version the confidentiality that a merge has decided on."""

from vault_tools.errors import VaultError
from vault_tools.vault.format import editing


def with_confidentiality(text: str, level: str) -> str:
    """Return `text` at this level. Front matter that cannot be edited becomes part of the body."""
    try:
        return editing.with_fields(text, {"confidentiality": level})
    except VaultError:
        return f"---\nconfidentiality: {level}\n---\n{text}"
