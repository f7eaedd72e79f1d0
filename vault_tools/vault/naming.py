"""Ids, slugs, and file names that are readable, distinct and valid on every system."""

import os
import re
import unicodedata
from collections.abc import Collection

from vault_tools.errors import UsageError
from vault_tools.text.display import one_line
from vault_tools.vault import layout, paths
from vault_tools.vault.scan import Root

_ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789"
_STEM_BYTES = 72


def new_id() -> str:
    """Starts with a letter, so that no YAML reader takes it for a number or `history` for a version."""
    noise = os.urandom(10)
    return _ALPHABET[noise[0] % 22] + "".join(_ALPHABET[byte % 32] for byte in noise[1:])


def slug(typed: str, what: str = "slug") -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", typed):
        hint = "Use up to 64 letters, digits and ._- and start with a letter or digit."
        raise UsageError(f"{typed[:100]!r} is not a valid {what}.", hint)
    return typed.lower()


def preference_key(typed: str) -> str:
    if not layout.is_preference_key(typed):
        hint = "Use words joined by colons, such as output:style."
        raise UsageError(f"{typed[:100]!r} is not a preference key.", hint)
    return typed.lower()


def title_from(words: str) -> str:
    """For an entry that was given no title: its first sentence."""
    words = words.strip()
    sentence = re.split(r"(?<=\w\w[\w`)])[.!?](?:\s+(?=[A-Z])|$)|[。！？\n]", words, maxsplit=1)[0]
    return one_line(sentence if len(sentence) > 12 else words.rstrip(".。"), 72)


def stem(title: str) -> str:
    text = unicodedata.normalize("NFKC", title[:300]).lower()
    text = re.sub(r"(?<=\w)#", "-sharp", re.sub(r"(?<=\w)\+\+", "-plus-plus", re.sub("['’]", "", text)))
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    if not any(c.isalnum() for c in kept):
        kept = " ".join(unicodedata.name(c, "").lower() for c in text if unicodedata.category(c) == "So")
    name = "-".join(kept.split())
    if len(name.encode()) > _STEM_BYTES:
        name = name.encode()[:_STEM_BYTES].decode(errors="ignore")
        name = name.rpartition("-")[0] if "-" in name[len(name) // 2 :] else name
    return f"{name}-entry" if paths.is_device(name) else name or "entry"


def free_path(root: Root, wanted: str, taken: Collection[str] = ()) -> str:
    """`wanted`, numbered if that or a look-alike exists or is among the `taken` paths."""
    folder, _, file = wanted.rpartition("/")
    existing, number = paths.names_in(os.path.join(root, folder)), 1
    name, suffix = os.path.splitext(file)
    while paths.folded(file) in existing or f"{folder}/{file}" in taken:
        number += 1
        file = f"{name}-{number}{suffix}"
    return f"{folder}/{file}"
