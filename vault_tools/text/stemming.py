"""The stemmers: Porter2 for English, which every package uses, and Snowball's for other languages.

Their stems are the terms of the search index, so an index built with another stemmer cannot be reused.
"""

import unicodedata
import warnings
from collections.abc import Callable
from functools import cache, lru_cache

# More than the vocabulary of a large vault.
_CACHED_WORDS = 1 << 17
# Snowball's English, and two older variants that it keeps for comparison.
_UNUSED_ALGORITHMS = ("english", "porter", "dutch_porter")


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    """Return the stem of a lower-case word. One with anything but ASCII letters in it stays whole."""
    if word.isascii() and word.isalpha():
        return _load_porter2()(word)
    return word


def stems_in_all_languages(word: str) -> set[str]:
    """Return the stems of a lower-case word in each language but English. Most leave it whole."""
    composed = unicodedata.normalize("NFC", word)
    return {stem_word(composed) for stem_word in _load_snowball()}


@cache
def _load_snowball() -> list[Callable[[str], str]]:
    import Stemmer

    names = [name for name in Stemmer.algorithms() if name not in _UNUSED_ALGORITHMS]
    return [Stemmer.Stemmer(name, maxCacheSize=0).stemWord for name in names]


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
