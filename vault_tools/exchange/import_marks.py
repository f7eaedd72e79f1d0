"""The `import_mark` field, by which a later import knows a file again, and whether it was edited since."""

import hashlib
import re
from typing import NamedTuple

from vault_tools.vault.format import editing

FIELD = "import_mark"

_LINE = re.compile(rf"""(?m)^{FIELD}: ["']?(k\w{{16}})-(\w{{16}})-(\d{{1,12}})-(\w{{16}})""")
_UNSIGNED = "0" * 16


class Mark(NamedTuple):
    """Digests of the item's identity and of its content, both masked, and the time of this version."""

    key: str
    content: str
    revised: int


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def key_of(identity: str) -> str:
    """Starts with a letter, so that no YAML reader takes the field for a number."""
    return "k" + digest(identity)


def unmarked(text: str) -> str:
    """The entry without what says where this copy came from."""
    return editing.with_fields(text, {FIELD: None, "imported_from": None}) if read(text) else text


def signed(text: str, mark: Mark) -> str:
    """The field ends with a digest of the whole file."""
    unsigned = editing.with_fields(text, {FIELD: "-".join(map(str, (*mark, _UNSIGNED)))})
    return _with_signature(unsigned, digest(unsigned))


def read(text: str) -> Mark | None:
    found = _LINE.search(text) if text.lstrip().startswith("---") else None
    return Mark(found[1], found[2], int(found[3])) if found else None


def is_untouched(text: str) -> bool:
    found = _LINE.search(text)
    return found is not None and found[4] == digest(_with_signature(text, _UNSIGNED))


def _with_signature(text: str, signature: str) -> str:
    return _LINE.sub(lambda found: found[0][: -len(signature)] + signature, text, count=1)
