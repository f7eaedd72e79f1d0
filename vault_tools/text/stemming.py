"""The stemmer that every package uses: Porter2, for English.

Its stems are the terms of the search index, so an index built with another stemmer cannot be reused.
"""

import warnings
from collections.abc import Callable
from functools import cache, lru_cache

# More than the vocabulary of a large vault.
_CACHED_WORDS = 1 << 17


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    """Return the stem of a lower-case word. One with anything but ASCII letters in it stays whole."""
    if word.isascii() and word.isalpha():
        return _load_porter2()(word)
    return word


@cache
def _load_porter2() -> Callable[[str], str]:
    """Import Whoosh's stemmer, which loads none of the rest of Whoosh."""
    with warnings.catch_warnings():
        # Recent Pythons object to its source when they first compile it.
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        from whoosh.lang import porter2

    stemmer: Callable[[str], str] = porter2.stem
    return stemmer
