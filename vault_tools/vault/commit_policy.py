"""What may enter a vault's history. The same rules hold for a command's write and for a hand edit."""

import re

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode
from vault_tools.vault import layout, limits
from vault_tools.vault.format import documents
from vault_tools.vault.secrets.detection import find_secrets

# Longer than any secret, so that one on the edge between two pieces is whole in the second.
_OVERLAP_BYTES = 32_768
_PRINTABLE = re.compile(rb"[\t\n\r -~]{8,}")


def objection(
    path: str, committed: bytes | None, data: bytes | None, allow_secret: bool
) -> VaultError | None:
    """Why `data` must not be committed over `committed`, if there is a reason."""
    if data is None:
        return None
    if path.lower().endswith(".md") and (document := _parsed(path, data)):
        if document.sealed:
            return None
        if document.restricted:
            return unsealed(document)
    if allow_secret:
        return None
    earlier = _parsed(path, committed) if committed else None
    for start in range(0, len(data), limits.FILE_BYTES):
        text = _legible(data[start : start + limits.FILE_BYTES + _OVERLAP_BYTES])
        if secret := secret_in(path, text, known=earlier.text if earlier else ""):
            return secret
    return None


def require_fit(path: str, data: bytes) -> None:
    """For bytes that are judged without the file that they replace."""
    limits.require_within(path, len(data), limits.file_bytes(path), "bytes")
    if problem := objection(path, None, data, allow_secret=False):
        raise problem


def alters_decision(path: str, committed: bytes | None, data: bytes | None) -> VaultError | None:
    if layout.area_of(path) == "logs" and committed not in (None, data):
        hint = f"Restore it with `git checkout HEAD -- {path}` in the vault, and use `memory log write`."
        return VaultError("append_only", f"{path} is a decision, and decisions are never changed.", hint)
    return None


def secret_in(name: str, text: str, known: str = "") -> VaultError | None:
    """Names the kind and the line, never the value. One that was let in before is not raised again."""
    for found in find_secrets(text):
        if text[found.start : found.end] not in known:
            return VaultError(
                "secret",
                f"{name} seems to hold a secret: {found.kind}, line {found.line}.",
                "Take it out, or keep the entry sealed with `--confidentiality restricted`. "
                "If it is no secret, a command that changes guidance takes `--allow-secret`.",
            )
    return None


def unsealed(document: documents.Document) -> VaultError:
    if doubt := document.doubt:
        message = f"{document.path}, line {doubt.line}: {doubt.message}"
        return VaultError("restricted", message, "Correct that line.")
    hint = f"Run `memory restricted seal {document.path}`."
    if layout.area_of(document.path) == layout.INBOX:
        hint = f"Run `memory review edit {document.path}`, which seals it."
    return VaultError("restricted", f"{document.path} is marked restricted but is not sealed.", hint)


def _legible(data: bytes) -> str:
    """Binary bytes can pass for UTF-16, so whatever has a NUL is also read as runs of ASCII."""
    try:
        text = decode(data, "")
    except VaultError:
        text = ""
    return text + b"\n".join(_PRINTABLE.findall(data)).decode() if b"\0" in data or not text else text


def _parsed(path: str, data: bytes) -> documents.Document | None:
    try:
        return documents.parse(path, data) if len(data) <= limits.FILE_BYTES else None
    except VaultError:
        return None
