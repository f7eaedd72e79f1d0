"""The `import_mark` field, by which a later import recognises a file and tells whether it was edited."""

import hashlib
import re
from typing import NamedTuple

from vault_tools.vault.format import editing

FIELD = "import_mark"

_DIGEST_CHARS = 16
_LINE = re.compile(
    rf"""(?m)^{FIELD}: ["']?"""
    r"(?P<key>k\w{16})-(?P<content>\w{16})-(?P<revised>\d{1,12})-(?P<signature>\w{16})"
)
# Stands in for the signature while the file's digest is worked out.
_UNSIGNED = "0" * _DIGEST_CHARS


class Mark(NamedTuple):
    """Digests of an item's identity and of its content, both masked, and the time of this version."""

    key: str
    content: str
    revised: int


def key_for(identity: str) -> str:
    """Return a mark's key. It starts with a letter, so that no YAML reader takes the field for a number."""
    return "k" + _digest(identity)


def content_digest(name: str, text: str, original_revision: str = "") -> str:
    """Return the digest that changes when an item's name, text or original does."""
    return _digest("\0".join((name, text, original_revision)))


def add(text: str, mark: Mark) -> str:
    """Return the entry with the mark in its front matter, signed with a digest of the whole file."""
    unsigned = editing.with_fields(text, {FIELD: f"{mark.key}-{mark.content}-{mark.revised}-{_UNSIGNED}"})
    return _with_signature(unsigned, _digest(unsigned))


def read(text: str) -> Mark | None:
    """Return the entry's mark, if it has one."""
    if not text.lstrip().startswith("---"):
        return None
    line = _LINE.search(text)
    if line is None:
        return None
    return Mark(key=line["key"], content=line["content"], revised=int(line["revised"]))


def remove(text: str) -> str:
    """Return the entry without the fields that say where this copy came from."""
    if read(text) is None:
        return text
    return editing.with_fields(text, {FIELD: None, "imported_from": None})


def is_untouched(text: str) -> bool:
    """Return whether the entry is exactly as the import wrote it."""
    line = _LINE.search(text)
    return line is not None and line["signature"] == _digest(_with_signature(text, _UNSIGNED))


def _with_signature(text: str, signature: str) -> str:
    return _LINE.sub(lambda line: line[0].removesuffix(line["signature"]) + signature, text, count=1)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_CHARS]
