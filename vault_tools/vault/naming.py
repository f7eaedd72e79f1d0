"""Ids, slugs, and file names that are readable, distinct and valid on every system."""

import os
import re
import unicodedata
from collections.abc import Collection

from vault_tools.errors import ECHOED_CHARS, UsageError
from vault_tools.text.display import one_line
from vault_tools.vault import layout, paths
from vault_tools.vault.scan import Root

# Crockford's base 32, which leaves out the letters that are easy to misread.
_ID_LETTERS = "abcdefghjkmnpqrstvwxyz"
_ID_ALPHABET = f"{_ID_LETTERS}0123456789"
_ID_CHARS = 10
# A full stop ends a sentence only after a word of three characters, so that "e.g." does not.
_SENTENCE_END = r"(?<=\w\w[\w`)])[.!?](?:\s+(?=[A-Z])|$)|[。！？\n]"
# A first sentence as short as "Be careful." says too little to be the title.
_SHORT_SENTENCE_CHARS = 12
_TITLE_CHARS = 72
_STEM_BYTES = 72
# Enough of a title to fill a stem, even if much of it is punctuation.
_STEM_SOURCE_CHARS = 300
# The first letters of Unicode's categories for letters, numbers and combining marks.
_WORD_CATEGORIES = ("L", "N", "M")
_SYMBOL_CATEGORY = "So"


def new_id() -> str:
    """Return a random id.

    It starts with a letter, so that no YAML reader takes it for a number or `history` for a version.
    """
    first, *others = os.urandom(_ID_CHARS)
    rest = "".join(_ID_ALPHABET[byte % len(_ID_ALPHABET)] for byte in others)
    return _ID_LETTERS[first % len(_ID_LETTERS)] + rest


def slug(typed: str, what: str = "slug") -> str:
    """Return a slug in lower case. Raises UsageError, which calls it `what`, if it is not valid."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", typed):
        hint = "Use up to 64 letters, digits and ._- and start with a letter or digit."
        raise UsageError(f"{typed[:ECHOED_CHARS]!r} is not a valid {what}.", hint)
    return typed.lower()


def preference_key(typed: str) -> str:
    """Return a preference's key in lower case. Raises UsageError if it is not valid."""
    if not layout.is_preference_key(typed):
        hint = "Use words joined by colons, such as output:style."
        raise UsageError(f"{typed[:ECHOED_CHARS]!r} is not a preference key.", hint)
    return typed.lower()


def title_from(words: str) -> str:
    """Return a title for an entry that was given none: its first sentence."""
    words = words.strip()
    sentence = re.split(_SENTENCE_END, words, maxsplit=1)[0]
    if len(sentence) > _SHORT_SENTENCE_CHARS:
        return one_line(sentence, _TITLE_CHARS)
    return one_line(words.rstrip(".。"), _TITLE_CHARS)


def stem(title: str) -> str:
    """Return a file name for `title`, without a suffix: its words in lower case, joined by hyphens."""
    name = _shorten("-".join(_words_in(title)))
    if paths.is_device(name):
        return f"{name}-entry"
    return name or "entry"


def free_path(root: Root, wanted: str, taken: Collection[str] = ()) -> str:
    """Return `wanted`, numbered if that or a look-alike exists or is among the `taken` paths."""
    folder, _, file = wanted.rpartition("/")
    existing = paths.names_in(os.path.join(root, folder))
    name, suffix = os.path.splitext(file)
    number = 1
    while paths.folded(file) in existing or f"{folder}/{file}" in taken:
        number += 1
        file = f"{name}-{number}{suffix}"
    return f"{folder}/{file}"


def _words_in(title: str) -> list[str]:
    """Return the words of a title. One that has only symbols, such as 🚀, gives their names."""
    text = unicodedata.normalize("NFKC", title[:_STEM_SOURCE_CHARS]).lower()
    text = re.sub("['’]", "", text)
    text = re.sub(r"(?<=\w)\+\+", "-plus-plus", text)
    text = re.sub(r"(?<=\w)#", "-sharp", text)
    kept = "".join(char if unicodedata.category(char).startswith(_WORD_CATEGORIES) else " " for char in text)
    if any(char.isalnum() for char in kept):
        return kept.split()
    symbols = [char for char in text if unicodedata.category(char) == _SYMBOL_CATEGORY]
    return [word for symbol in symbols for word in unicodedata.name(symbol, "").lower().split()]


def _shorten(name: str) -> str:
    """Cut a long name: between words, if that keeps at least half of what fits."""
    if len(name.encode()) <= _STEM_BYTES:
        return name
    name = name.encode()[:_STEM_BYTES].decode(errors="ignore")
    if "-" in name[len(name) // 2 :]:
        return name.rpartition("-")[0]
    return name
