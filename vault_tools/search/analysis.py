"""Turns text into index terms: English by stem, identifiers whole and by part, CJK by character and pair."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from vault_tools.text.stemming import stem
from vault_tools.text.words import UNSPACED

LONGEST_TERM = 100

# Longer runs, such as Chinese sentences, do not recur, and would fill memory if they were cached.
_CACHED_WORD_CHARS = 30
_CACHED_WORDS = 1 << 17

# The second range is the Indic scripts, whose vowel signs `\w` does not match.
_LETTER = f"(?:[^\\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
# A word or an identifier, such as `--force`, `.env`, `src/app.py`, `std::io` or `c++`. {0} is a letter.
_WORD = r"(?:(?<!\w)(?:--?|[@.]))?{0}+(?:(?:[-./@]|::){0}+)*(?:(?:\+\+|[+#])(?!\w))?"
# Both patterns have two groups: an unspaced run, and a word. An ASCII query does not compile the second.
_ASCII_TOKEN = re.compile("()(" + _WORD.format(r"\w") + ")")
_TOKEN = f"([{UNSPACED}]+)|({_WORD.format(_LETTER)})"
# Where an identifier comes apart, from the loosest joint to the tightest.
_JOINTS = (
    re.compile(r"^[-@.]+|/|@|::|[+#]+$"),  # src/app, --force
    re.compile(r"(?<!\d)\.|\.(?!\d)"),  # app.py, but not 3.11
    re.compile(r"[-_]+"),  # snake_case
    re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"),  # camelCase
    re.compile(r"(?<=[a-zA-Z])(?=\d)|(?<=\d)(?=[a-zA-Z])"),  # utf8
    re.compile(r"\."),  # 3.11
)
_HEBREW_AND_ARABIC_VOWELS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"
_ACCENT_OR_INVISIBLE = re.compile(f"[\u0300-\u036f{_HEBREW_AND_ARABIC_VOWELS}\u00ad\u200b-\u200d\ufe0f]")
_APOSTROPHE_ENDING = re.compile(r"(?<=[a-zA-Z])['’](?:s|t|d|m|ll|re|ve)\b")


def count_terms(text: str) -> Counter[str]:
    """Return how often each term occurs in `text`."""
    return Counter(chain.from_iterable(map(terms_of, text.split())))


def terms_of(word: str) -> tuple[str, ...]:
    """Return every term of a run of text that holds no space."""
    if len(word) < _CACHED_WORD_CHARS:
        return _analyse_cached(word)
    return _analyse(word)


def whole_terms(text: str) -> list[str]:
    """Return the terms that an entry must hold to contain `text` itself, and not just pieces of it."""
    terms: list[str] = []
    for word in text.split():
        for unspaced, token in _tokenize(word):
            if unspaced:
                terms += _character_pairs(unspaced) or [unspaced]
            else:
                terms.append(_to_term(token))
    return terms


def parts_of(text: str) -> dict[str, tuple[str, ...]]:
    """Return, for the term of each identifier in `text`, the terms of its smallest parts."""
    found = {}
    for word in text.split():
        for unspaced, token in _tokenize(word):
            if unspaced:
                continue
            parts = [form for form in _expand(token) if _is_indivisible(form)]
            if parts and parts != [token]:
                found[_to_term(token)] = tuple({_to_term(part) for part in parts})
    return found


def alias_term(term: str) -> str:
    """Return the term that is indexed besides `term` where an alias holds it. No text has such a term."""
    return f"alias {term}"


def is_unspaced(term: str) -> bool:
    """Return whether a term is in a script that is written without spaces."""
    return not term.isascii() and bool(re.match(f"[{UNSPACED}]", term))


def without_accents(word: str) -> str:
    """Return a word without accents, optional vowel signs and invisible characters."""
    unaccented = _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", unaccented)


def _analyse(word: str) -> tuple[str, ...]:
    if word.isascii() and _is_plain_word(word):
        return (_to_term(word),)
    terms: list[str] = []
    for unspaced, token in _tokenize(word):
        if unspaced:
            terms += [*unspaced, *_character_pairs(unspaced)]
        else:
            terms += dict.fromkeys(map(_to_term, _expand(token)))
    return tuple(terms)


_analyse_cached = lru_cache(maxsize=_CACHED_WORDS)(_analyse)


def _tokenize(word: str) -> list[tuple[str, str]]:
    """Return each token as a pair of which one is empty: an unspaced run, and a word or identifier."""
    word = _APOSTROPHE_ENDING.sub("", word)
    if word.isascii():
        return _ASCII_TOKEN.findall(word)
    return re.findall(_TOKEN, without_accents(word))


def _character_pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _expand(token: str) -> Iterator[str]:
    """Yield a token, the last two steps of a longer path, and the token's parts at every depth."""
    yield token
    if token.count("/") > 1:
        yield "/".join(token.split("/")[-2:])
    if _is_plain_word(token):
        return
    for joint in _JOINTS:
        pieces = joint.split(token)
        if len(pieces) > 1:
            for piece in filter(None, pieces):
                yield from _expand(piece)
            return


def _is_plain_word(token: str) -> bool:
    return token.isalpha() and token[1:].islower()


def _is_indivisible(form: str) -> bool:
    return list(_expand(form)) == [form]


def _to_term(form: str) -> str:
    return stem(form.casefold()[:LONGEST_TERM])
