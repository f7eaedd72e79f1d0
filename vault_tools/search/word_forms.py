"""Finds the forms of a word in languages other than English, without knowing which language it is.

A note is often too short to tell its language. So a word gets the stem of every language of its script,
and two words match if they share one. English text is left alone: its terms are stems already.
"""

import re
import string
import unicodedata
from collections import Counter
from functools import lru_cache

from vault_tools.search.analysis import terms_of, without_accents
from vault_tools.text.stemming import stems_in_all_languages
from vault_tools.text.words import UNSPACED

# A passage that has forms also has this term, so that a search of English entries loads no stemmer.
HAS_FORMS = "has forms"

# Common English words that are no common words of another language.
_ENGLISH_WORDS = frozenset(
    """
    the and that this these those with without from into about after before when where which what how who
    you your our they their them she his its it my are were be been does did not never always only should
    must can would could there than then or if any each every instead because use
    """.split()  # noqa: SIM905
)
# English prose has one of those in about four words. Other text may quote a few.
_WORDS_PER_ENGLISH_WORD = 20
# Shorter stems join unrelated words. Arabic roots have three letters, and so have many Russian ones.
_SHORTEST_LATIN_STEM = 4
_SHORTEST_STEM = 3
# Longer runs are no words.
_LONGEST_WORD = 40
_CACHED_WORDS = 1 << 16

_PUNCTUATION = string.punctuation + "¡¿«»„“”‘’…–—،؛؟।"
# As in "l'installation" and "İstanbul'da", or in "Datenbank-Sicherung".
_JOINT = re.compile("['’-]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def count_forms(text: str) -> Counter[str]:
    """Return the terms to index for a passage besides its own, and how often each occurs."""
    counts = Counter(form for word in _inflected_words(text) for form in _forms_of(word))
    if counts:
        counts[HAS_FORMS] = 1
    return counts


def find_forms(query: str) -> dict[str, set[str]]:
    """Return, for the term of each word of a query, the terms that its other forms are indexed under."""
    forms: dict[str, set[str]] = {}
    for word in _inflected_words(query):
        for term in terms_of(word)[:1]:
            forms.setdefault(term, set()).update(_forms_of(word))
    return forms


def find_spellings(query: str) -> dict[str, set[str]]:
    """Return, for the term of each word with an umlaut, the term of its spelling without: Mueller."""
    spellings = {}
    for word in _split_words(query):
        spelled_out = word.translate(_UMLAUTS)
        if spelled_out != word:
            spellings[terms_of(word)[0]] = set(terms_of(spelled_out)[:1])
    return spellings


def _inflected_words(text: str) -> list[str]:
    """Return the words that may be of another language than English."""
    words = _split_words(text)
    english_words = sum(word in _ENGLISH_WORDS for word in words)
    # The Latin letters in Chinese or Japanese text are English too.
    if english_words * _WORDS_PER_ENGLISH_WORD >= len(words) or _has_unspaced_script(text):
        return [word for word in words if not word.isascii()]
    return words


def _has_unspaced_script(text: str) -> bool:
    return not text.isascii() and re.search(f"[{UNSPACED}]", text) is not None


def _split_words(text: str) -> list[str]:
    """Return the words in lower case, without paths, identifiers and numbers."""
    tokens = (token.strip(_PUNCTUATION) for token in _JOINT.sub(" ", text).lower().split())
    return [token for token in tokens if _is_word(token)]


def _is_word(token: str) -> bool:
    if len(token) > _LONGEST_WORD or not token[:1].isalpha() or _has_unspaced_script(token):
        return False
    # `isalpha` alone would refuse the vowel signs of Arabic and the Indic scripts, which are marks.
    return token.isalpha() or all(unicodedata.category(letter).startswith(("L", "M")) for letter in token)


@lru_cache(maxsize=_CACHED_WORDS)
def _forms_of(word: str) -> tuple[str, ...]:
    """Return a word's stems as terms that no text has."""
    stems = {without_accents(stem).casefold() for stem in (word, *stems_in_all_languages(word))}
    shortest = _SHORTEST_LATIN_STEM if without_accents(word)[:1].isascii() else _SHORTEST_STEM
    return tuple(f"form {stem}" for stem in sorted(stems) if len(stem) >= shortest)
