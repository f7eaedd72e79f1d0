"""What may enter a vault's history. The same rules hold for a command's write and for a hand edit."""

import re
from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode
from vault_tools.text.phrases import phrase, sentences
from vault_tools.vault import layout, limits
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets.detection import find_secrets

# Longer than any secret, so that one on the edge between two pieces is whole in the second.
_OVERLAP_BYTES = 32_768
_ASCII_RUN = re.compile(rb"[\t\n\r -~]{8,}")


def objection(
    path: str, committed: bytes | None, data: bytes | None, allow_secret: bool
) -> VaultError | None:
    """Return why `data` must not be committed over `committed`, or None if it may."""
    if data is None:
        return None
    if path.lower().endswith(".md") and (document := _try_parse(path, data)):
        if document.sealed:
            return None
        if document.restricted:
            return unsealed_error(document)
    if allow_secret:
        return None
    return _find_new_secret(path, committed, data)


def require_fit(path: str, data: bytes) -> None:
    """Raise VaultError unless `data` may be committed at `path`, whatever file it replaces."""
    limits.require_within(path, len(data), limits.file_bytes(path), "bytes")
    problem = objection(path, None, data, allow_secret=False)
    if problem:
        raise problem


def find_altered_decision(path: str, committed: bytes | None, data: bytes | None) -> VaultError | None:
    """Return an error if `data` changes or removes a committed decision, and else None."""
    if layout.area_of(path) == "logs" and committed not in (None, data):
        hint = f"Restore it with `git checkout HEAD -- {path}` in the vault, and use `memory log write`."
        return VaultError("append_only", f"{path} is a decision, and decisions are never changed.", hint)
    return None


def find_secret(name: str, text: str, known: str = "") -> VaultError | None:
    """Return an error for the first secret in `text` that the earlier text `known` lacks, or None.

    The error names the kind and the line, never the value.
    """
    for secret in find_secrets(text):
        if text[secret.start : secret.end] not in known:
            message = f"{name} seems to hold a secret: {secret.kind}, line {secret.line}."
            hint = sentences(
                phrase("Take it out, or keep the entry sealed with {--confidentiality:restricted}."),
                phrase("If it is no secret, a command that changes guidance takes {--allow-secret}."),
            )
            return VaultError("secret", message, hint)
    return None


def unsealed_error(document: Document) -> VaultError:
    """Return the error for a file that counts as restricted and is in plain text."""
    doubt = document.doubt
    if doubt:
        message = f"{document.path}, line {doubt.line}: {doubt.message}"
        return VaultError("restricted", message, "Correct that line.")
    if layout.area_of(document.path) == layout.INBOX:
        hint = f"Run `memory review edit {document.path}`, which seals it."
    else:
        hint = f"Run `memory restricted seal {document.path}`."
    return VaultError("restricted", f"{document.path} is marked restricted but is not sealed.", hint)


def _find_new_secret(path: str, committed: bytes | None, data: bytes) -> VaultError | None:
    """Look through `data` piece by piece. A secret that was let in before is not raised again."""
    earlier = _try_parse(path, committed) if committed else None
    known = earlier.text if earlier else ""
    for start in range(0, len(data), limits.FILE_BYTES):
        piece = data[start : start + limits.FILE_BYTES + _OVERLAP_BYTES]
        problem = find_secret(path, _extract_text(piece), known)
        if problem:
            return problem
    return None


def _extract_text(data: bytes) -> str:
    """Return the text of a file, or the runs of ASCII in a binary one.

    Binary bytes can pass for UTF-16, so whatever has a NUL is read both ways.
    """
    text = ""
    with suppress(VaultError):
        text = decode(data, "")
    if b"\0" in data or not text:
        text += b"\n".join(_ASCII_RUN.findall(data)).decode()
    return text


def _try_parse(path: str, data: bytes) -> Document | None:
    if len(data) > limits.FILE_BYTES:
        return None
    return documents.try_parse(path, data)
