"""Splits text into words, and finds the listed word that each is a form of."""

import re
from functools import cache, lru_cache

from vault_tools.guards.claims.word_lists import CHOICES, GRAMMAR, WORDS, read_list
from vault_tools.text.stemming import stem
from vault_tools.text.words import HAN, fit_pattern

# One Chinese character; or a flag; or a word, file name or path.
WORD = rf"[{HAN}]|(?:--?|!)[a-zA-Z][\w-]*|[.~/@*]*[^\W_{HAN}]+(?:[./*_-]+[^\W_{HAN}]+)*(?:/|\+\+|#)?"

_FIRST_COMMON_HAN = "\u4e00"
_LAST_COMMON_HAN = "\u9fff"
_FLAG_OR_PATH = r"^`?-|[a-z][./][a-z]"
_INNER_DASH = r"(?<=[^\W_])[-_](?=[^\W_])"
_BRITISH_ISE = re.compile(r"(?<=\w{3})is(?=(?:e|es|ed|ing|ations?)$)")
# The stemmer makes `ad` of these.
_MISSTEMMED = {"added": "add", "adding": "add"}
_CACHED_WORDS = 50_000
# More than any listed word has. It keeps the look-up of a very long word short.
_LONGEST_LISTED_CHARS = 40


@lru_cache(maxsize=_CACHED_WORDS)
def base_form(word: str) -> str:
    """Return the listed word that a lower-case word is a form of, or else its stem.

    A stem alone is too coarse: `import` and `important` share one, as do `except` and `exception`.
    """
    word = _respell_ise(_MISSTEMMED.get(word, word))
    listed = _listed_words()
    if word in listed.get(word[:-1], ()):
        return word
    # The longest first. A base is shorter than its form, and has at least two letters.
    for shared in range(min(len(word) - 2, _LONGEST_LISTED_CHARS), 0, -1):
        for base in listed.get(word[:shared], ()):
            if _is_form_of(word, base):
                return base
    return stem(word)


def base_forms(text: str) -> tuple[str, ...]:
    """Return the base form of each word of a text."""
    forms: list[str] = []
    # Every write reads thousands of listed spellings, and nearly all take one of the first two ways.
    for run in text.lower().split():
        if run.isascii() and run.isalnum():
            forms.append(base_form(run))
        elif min(run) >= _FIRST_COMMON_HAN and max(run) <= _LAST_COMMON_HAN:
            forms += run
        else:
            forms += map(base_form, re.findall(fit_pattern(WORD, run), split_at_dashes(run)))
    return tuple(forms)


def split_at_dashes(text: str) -> str:
    """Turn hyphens and underscores into spaces, except inside flags, file names and paths."""

    def split(run: re.Match[str]) -> str:
        if re.search(_FLAG_OR_PATH, run[0]):
            return run[0]
        return re.sub(_INNER_DASH, " ", run[0])

    if "-" not in text and "_" not in text:
        return text
    return re.sub(r"[!-~]+", split, text)


def _respell_ise(word: str) -> str:
    """Return `optimize` for `optimise`."""
    return _BRITISH_ISE.sub("iz", word) if "is" in word else word


def _is_form_of(word: str, base: str) -> bool:
    """Return whether `word` is `base` with an ending, which may change its last letter (`retry`, `retries`).

    So `product` is no form of `production`, though their stem is the same.
    """
    if word == f"{base}s" and not re.search("[aeiou]", base):
        # The stemmer does not know the plural of an abbreviation, such as `PRs`.
        return True
    return word[:2] == base[:2] and stem(word) == stem(base)


@cache
def _listed_words() -> dict[str, list[str]]:
    """Return the English words that are a whole spelling in a list, by all but their last letter."""
    listed: dict[str, list[str]] = {}
    for name in (GRAMMAR, WORDS, CHOICES):
        for line in read_list(name):
            spellings = line.text.rpartition(":")[2].replace("|", ",")
            for word in map(str.strip, spellings.split(",")):
                if word.isascii() and word.isalpha():
                    base = _respell_ise(word)
                    listed.setdefault(base[:-1], []).append(base)
    return listed
