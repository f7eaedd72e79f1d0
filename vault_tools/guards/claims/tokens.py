"""Cuts text into tokens, so that different spellings of one meaning get one key."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import Meaning, lexicon
from vault_tools.guards.claims.normalizing import normalize
from vault_tools.guards.claims.quantities import Quantity
from vault_tools.guards.claims.word_forms import WORD, base_form
from vault_tools.text.words import HAN, fit_pattern

# The kinds of token that name something. A light word says little (`file`, `keep`), and `han` is an
# unlisted Chinese character. The other kinds are stop, comma, colon and the sections of grammar.txt.
CONTENT = frozenset({"light", "plain", "name", "path", "han", "number"})

# The kind of a word that has not been looked up yet.
_UNRESOLVED = ""
_LONGEST_SPELLING_WORDS = 8
# Most words recur, so each is looked up once. This is about the vocabulary of a large vault.
_CACHED_WORDS = 20_000

_PIECE = (
    rf"(?P<tick>`+)|(?P<stop>[.!?](?=\s|$|[{HAN}])|[。;\n—–]| -+ )"
    rf"|(?P<comma>[,、()])|(?P<colon>:(?!\w)|:(?=[{HAN}])|=)"
    # The look-ahead spares each space the long pattern of a quantity.
    rf"|(?=\S)(?:(?P<number>{quantities.PATTERN})|{WORD})"
)
_ENDS_IN_PREPOSITION = r"(?:\b(?:in|under|to|into|at|from)(?: the)?|[在到]) ?$"
# Enough for " under the ".
_PREPOSITION_CHARS = 12


class Token(NamedTuple):
    """A word, a listed phrase, a quantity or a punctuation mark."""

    key: str
    kind: str
    text: str
    # Whether it stands between backticks.
    code: bool = False
    quantity: Quantity | None = None


class _Phrase(NamedTuple):
    """A listed spelling of several words."""

    token: Token
    words: int


def tokenize(text: str) -> list[Token]:
    """Return the tokens of a text. A listed phrase, such as `pull request`, is one token."""
    pieces = list(_split(normalize(text)))
    tokens = []
    at = 0
    while at < len(pieces):
        phrase = _find_phrase(pieces, at)
        if phrase:
            tokens.append(phrase.token)
            at += phrase.words
        else:
            tokens.append(_look_up(pieces[at]))
            at += 1
    return tokens


def _split(text: str) -> Iterator[Token]:
    """Yield the quantities, the punctuation and the single words of a text."""
    in_code = False
    starts_sentence = True
    for match in re.finditer(fit_pattern(_PIECE, text), text):
        kind = match.lastgroup
        if kind == "tick":
            in_code = not in_code
        elif kind == "number":
            quantity = quantities.parse(match[0])
            key = f"{quantity.unit}={quantity.value}"
            yield Token(key=key, kind="number", text=match[0], code=in_code, quantity=quantity)
        elif kind is None:
            yield from _read_word(match[0], in_code, starts_sentence, _is_two_words(match, in_code))
        elif not in_code:
            yield Token(key=match[0], kind=kind, text=match[0])
        starts_sentence = kind in ("stop", "colon")


def _is_two_words(match: re.Match[str], in_code: bool) -> bool:
    """Return whether a match is like `tabs/spaces`."""
    word = match[0]
    return "/" in word and bool(re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", word)) and not _is_path(match, in_code)


@lru_cache(maxsize=_CACHED_WORDS)
def _read_word(word: str, in_code: bool, starts_sentence: bool, is_two_words: bool) -> tuple[Token, ...]:
    """Return a word, or both words of `tabs/spaces`. Capitals are kept only where they mark a name."""
    has_inner_capital = word[1:] != word[1:].lower()
    keeps_case = in_code or has_inner_capital or (word[0].isupper() and not starts_sentence)
    if not keeps_case:
        word = word.lower()
    parts = word.split("/") if is_two_words else [word]
    return tuple(
        Token(key=base_form(part.lower()), kind=_UNRESOLVED, text=part, code=in_code) for part in parts
    )


def _is_path(match: re.Match[str], in_code: bool) -> bool:
    """Return whether two words with a slash are a path, as in `under tests/data`, and not `read/write`."""
    if tuple(map(base_form, match[0].lower().split("/"))) in lexicon().meanings:
        return False
    before = match.string[max(match.start() - _PREPOSITION_CHARS, 0) : match.start()]
    return in_code or bool(re.search(_ENDS_IN_PREPOSITION, before))


def _find_phrase(pieces: list[Token], start: int) -> _Phrase | None:
    """Return the longest listed spelling of several words that begins at `start`."""
    known = lexicon()
    first = pieces[start]
    words: tuple[str, ...] = (_listed_as(first),)
    if words not in known.beginnings or first.kind not in (_UNRESOLVED, "number"):
        return None
    longest = None
    for piece in pieces[start + 1 : start + _LONGEST_SPELLING_WORDS]:
        words += (_listed_as(piece),)
        if words in known.meanings:
            longest = words
        if words not in known.beginnings:
            break
    if longest is None:
        return None
    meaning = known.meanings[longest]
    if _is_grammar_in_code(first, meaning):
        return _Phrase(_as_unlisted(first), words=1)
    text = " ".join(piece.text for piece in pieces[start : start + len(longest)])
    return _Phrase(_as_listed(meaning, text, first.code), words=len(longest))


@lru_cache(maxsize=_CACHED_WORDS)
def _look_up(piece: Token) -> Token:
    """Return the token of a piece that begins no phrase. A proper name (`Black`) wins over a plain word."""
    if piece.kind not in (_UNRESOLVED, "number"):
        return piece
    known = lexicon()
    meaning = None
    if piece.code or not piece.text.islower():
        meaning = known.proper.get(piece.text) or known.proper.get(piece.text.lower())
    meaning = meaning or known.meanings.get((_listed_as(piece),))
    if meaning is None and piece.quantity:
        return piece
    if meaning is None or _is_grammar_in_code(piece, meaning):
        return _as_unlisted(piece)
    return _as_listed(meaning, piece.text, piece.code)


def _listed_as(piece: Token) -> str:
    """Return how the lists would have a piece. A number may be part of a spelling, as in `iso 8601`."""
    return piece.text.lower() if piece.quantity else piece.key


def _is_grammar_in_code(piece: Token, meaning: Meaning) -> bool:
    """Return whether a word such as `not` or `for` stands in code, where it has no such meaning."""
    return piece.code and meaning.kind not in CONTENT


def _as_listed(meaning: Meaning, text: str, in_code: bool) -> Token:
    kind = "plain" if in_code and meaning.kind == "light" else meaning.kind
    return Token(key=meaning.key, kind=kind, text=text, code=in_code)


def _as_unlisted(piece: Token) -> Token:
    return Token(key=piece.key.removeprefix("./"), kind=_guess_kind(piece), text=piece.text, code=piece.code)


def _guess_kind(piece: Token) -> str:
    """Return the kind of a word that is in no list."""
    if not piece.text.isascii() and re.match(f"[{HAN}]", piece.text):
        return "han"
    if "/" in piece.text:
        return "path"
    if piece.text.isalpha() and piece.text.islower() and not piece.code:
        return "plain"
    return "name"
