"""Turns text into index terms: English by stem, identifiers whole and by part, CJK by character and pair."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from vault_tools.search.whoosh_import import importing_whoosh

with importing_whoosh():
    from whoosh.lang.porter2 import stem

LONGEST_TERM = 100

# Scripts written without spaces: Thai and Lao, kana, Han, Hangul.
_UNSPACED = "\u0e01-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af"
_LETTER = f"(?:[^\\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = r"(?:(?<!\w)(?:--?|[@.]))?{0}+(?:(?:[-./@]|::){0}+)*(?:(?:\+\+|[+#])(?!\w))?"
_ASCII_TOKEN = re.compile("()(" + _WORD.format(r"\w") + ")")
# These ranges take milliseconds to compile, which an English query need not wait for.
_TOKEN = f"([{_UNSPACED}]+)|({_WORD.format(_LETTER)})"
# Where an identifier comes apart, from the loosest joint to the tightest.
_JOINTS = tuple(
    map(
        re.compile,
        (
            r"^[-@.]+|/|@|::|[+#]+$",
            r"(?<!\d)\.|\.(?!\d)",
            r"[-_]+",
            r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})",
            r"(?<=[a-zA-Z])(?=\d)|(?<=\d)(?=[a-zA-Z])",
            r"\.",
        ),
    )
)
_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufe0f]")
_APOSTROPHE_ENDING = re.compile(r"(?<=[a-zA-Z])['’](?:s|t|d|m|ll|re|ve)\b")


def count_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(terms_of, text.split())))


def terms_of(word: str) -> tuple[str, ...]:
    """Every term of a run of text that holds no space."""
    # Long runs, such as Chinese sentences, do not recur, and would fill memory if they were kept.
    return _analysed(word) if len(word) < 30 else _analysed.__wrapped__(word)


@lru_cache(maxsize=1 << 17)
def _analysed(word: str) -> tuple[str, ...]:
    if word.isascii() and word.isalpha() and word[1:].islower():
        return (_term(word),)
    terms: list[str] = []
    for unspaced, token in _tokens(word):
        terms += [*unspaced, *_pairs(unspaced)] if unspaced else dict.fromkeys(map(_term, _forms(token)))
    return tuple(terms)


def whole_terms(text: str) -> list[str]:
    """The terms that an entry must hold to contain `text` itself, and not just pieces of it."""
    terms: list[str] = []
    for unspaced, token in chain.from_iterable(map(_tokens, text.split())):
        terms += (_pairs(unspaced) or [unspaced]) if unspaced else [_term(token)]
    return terms


def parts_of(text: str) -> dict[str, tuple[str, ...]]:
    """For the term of each identifier in `text`, the terms of its smallest parts."""
    tokens = (token for word in text.split() for _, token in _tokens(word) if token)
    forms = ((token, [form for form in _forms(token) if len(list(_forms(form))) == 1]) for token in tokens)
    return {_term(token): tuple({*map(_term, parts)}) for token, parts in forms if parts not in ([], [token])}


def is_unspaced(term: str) -> bool:
    return not term.isascii() and bool(re.match(f"[{_UNSPACED}]", term))


def _tokens(word: str) -> list[tuple[str, str]]:
    word = _APOSTROPHE_ENDING.sub("", word)
    if word.isascii():
        return _ASCII_TOKEN.findall(word)
    return re.findall(
        _TOKEN, unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", word)))
    )


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


def _forms(token: str) -> Iterator[str]:
    yield token
    if token.count("/") > 1:
        yield "/".join(token.split("/")[-2:])
    if token.isalpha() and token[1:].islower():
        return
    for joint in _JOINTS:
        pieces = joint.split(token)
        if len(pieces) > 1:
            for piece in filter(None, pieces):
                yield from _forms(piece)
            return


@lru_cache(maxsize=1 << 17)
def _term(form: str) -> str:
    term = form.casefold()[:LONGEST_TERM]
    return str(stem(term)) if term.isascii() and term.isalpha() else term
