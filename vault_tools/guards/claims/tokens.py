"""Cuts text into tokens, so that different spellings of one meaning get one key."""

import re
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


class _Piece(NamedTuple):
    """A single word, a quantity or a punctuation mark."""

    typed: Token
    # Its token if it is not part of a phrase.
    alone: Token
    # How the lists would have it. A number may be part of a spelling, as in `iso 8601`.
    spelling: str
    begins_phrase: bool


class _Phrase(NamedTuple):
    """The token of one or more pieces."""

    token: Token
    length: int


def tokenize(text: str) -> list[Token]:
    """Return the tokens of a text. A listed phrase, such as `pull request`, is one token."""
    pieces = _split(normalize(text))
    tokens = []
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        if piece.begins_phrase and (phrase := _find_phrase(pieces[at : at + _LONGEST_SPELLING_WORDS])):
            tokens.append(phrase.token)
            at += phrase.length
        else:
            tokens.append(piece.alone)
            at += 1
    return tokens


def _split(text: str) -> list[_Piece]:
    """Return the quantities, the punctuation and the single words of a text."""
    pieces: list[_Piece] = []
    in_code = False
    starts_sentence = True
    for match in re.finditer(fit_pattern(_PIECE, text), text):
        kind = match.lastgroup
        typed = match[0]
        if kind is None:
            is_two_words = "/" in typed and _is_two_words(match, in_code)
            pieces += _read_word(typed, in_code, starts_sentence, is_two_words)
        elif kind == "tick":
            in_code = not in_code
        elif kind == "number":
            pieces.append(_read_quantity(typed, in_code))
        elif not in_code:
            mark = Token(key=typed, kind=kind, text=typed)
            pieces.append(_Piece(typed=mark, alone=mark, spelling=typed, begins_phrase=False))
        starts_sentence = kind in ("stop", "colon")
    return pieces


@lru_cache(maxsize=_CACHED_WORDS)
def _read_word(word: str, in_code: bool, starts_sentence: bool, is_two_words: bool) -> tuple[_Piece, ...]:
    """Return a word, or both words of `tabs/spaces`. Capitals are kept only where they mark a name."""
    has_inner_capital = word[1:] != word[1:].lower()
    keeps_case = in_code or has_inner_capital or (word[0].isupper() and not starts_sentence)
    if not keeps_case:
        word = word.lower()
    pieces = []
    for part in word.split("/") if is_two_words else [word]:
        key = base_form(part.lower())
        pieces.append(_make_piece(Token(key=key, kind=_UNRESOLVED, text=part, code=in_code), spelling=key))
    return tuple(pieces)


def _read_quantity(text: str, in_code: bool) -> _Piece:
    quantity = quantities.parse(text)
    key = f"{quantity.unit}={quantity.value}"
    typed = Token(key=key, kind="number", text=text, code=in_code, quantity=quantity)
    return _make_piece(typed, spelling=text.lower())


def _make_piece(typed: Token, spelling: str) -> _Piece:
    begins_phrase = (spelling,) in lexicon().beginnings
    return _Piece(
        typed=typed, alone=_look_up(typed, spelling), spelling=spelling, begins_phrase=begins_phrase
    )


def _is_two_words(match: re.Match[str], in_code: bool) -> bool:
    """Return whether a match is two words with a slash, as `read/write` is, and no path: `in tests/data`."""
    if not re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", match[0]):
        return False
    if tuple(map(base_form, match[0].lower().split("/"))) in lexicon().meanings:
        return True
    before = match.string[max(match.start() - _PREPOSITION_CHARS, 0) : match.start()]
    return not in_code and not re.search(_ENDS_IN_PREPOSITION, before)


def _find_phrase(pieces: list[_Piece]) -> _Phrase | None:
    """Return the longest listed spelling of several words that the pieces start with."""
    known = lexicon()
    first = pieces[0]
    words: tuple[str, ...] = (first.spelling,)
    longest = None
    for piece in pieces[1:]:
        words += (piece.spelling,)
        if words in known.meanings:
            longest = words
        if words not in known.beginnings:
            break
    if longest is None:
        return None
    meaning = known.meanings[longest]
    if _is_grammar_in_code(first.typed, meaning):
        return _Phrase(_as_unlisted(first.typed), length=1)
    text = " ".join(piece.typed.text for piece in pieces[: len(longest)])
    return _Phrase(_as_listed(meaning, text, first.typed.code), length=len(longest))


def _look_up(typed: Token, spelling: str) -> Token:
    """Return the token of a single word or quantity. A proper name (`Black`) wins over a plain word."""
    known = lexicon()
    meaning = None
    if typed.code or not typed.text.islower():
        meaning = known.proper.get(typed.text) or known.proper.get(typed.text.lower())
    meaning = meaning or known.meanings.get((spelling,))
    if meaning is None and typed.quantity:
        return typed
    if meaning is None or _is_grammar_in_code(typed, meaning):
        return _as_unlisted(typed)
    return _as_listed(meaning, typed.text, typed.code)


def _is_grammar_in_code(typed: Token, meaning: Meaning) -> bool:
    """Return whether a word such as `not` or `for` stands in code, where it has no such meaning."""
    return typed.code and meaning.kind not in CONTENT


def _as_listed(meaning: Meaning, text: str, in_code: bool) -> Token:
    kind = "plain" if in_code and meaning.kind == "light" else meaning.kind
    return Token(key=meaning.key, kind=kind, text=text, code=in_code)


def _as_unlisted(typed: Token) -> Token:
    return Token(key=typed.key.removeprefix("./"), kind=_guess_kind(typed), text=typed.text, code=typed.code)


def _guess_kind(typed: Token) -> str:
    """Return the kind of a word that is in no list."""
    if not typed.text.isascii() and re.match(f"[{HAN}]", typed.text):
        return "han"
    if "/" in typed.text:
        return "path"
    if typed.text.isalpha() and typed.text.islower() and not typed.code:
        return "plain"
    return "name"
