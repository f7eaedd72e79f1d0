"""Cuts text into tokens, so that different spellings of one meaning get one key."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import Meaning, lexicon
from vault_tools.guards.claims.quantities import Quantity
from vault_tools.guards.claims.word_forms import WORD, base_form, split_at_dashes
from vault_tools.text.words import HAN, fit_pattern

# The kinds of token that name something. A light word says little (`file`, `keep`), and `han` is an
# unlisted Chinese character. The other kinds are stop, comma, colon and the sections of grammar.txt.
CONTENT = frozenset({"light", "plain", "name", "path", "han", "number"})

# The kind of a word that has not been looked up yet.
_UNRESOLVED = ""
_LONGEST_SPELLING_WORDS = 8

_PIECE = (
    rf"(?P<tick>`+)|(?P<stop>[.!?](?=\s|$|[{HAN}])|[。;\n—–]| -+ )"
    rf"|(?P<comma>[,、()])|(?P<colon>:(?!\w)|:(?=[{HAN}])|=)"
    rf"|(?P<number>{quantities.PATTERN})|{WORD}"
)
# Patterns and their replacements, in order. They leave fewer ways to say the same thing.
_REWRITES = (
    ("’", "'"),
    (r"(?i)\b(?:can't|won't|shan't)|n't\b|(?<=\bdo)nt\b", " not"),
    # Other contractions, and Markdown's emphasis and line marks.
    (r"(?im)'(?:s|re|ve|ll|d|m)\b|\*\*|^\s*(?:[-*+#>]+|\d+\.)\s", " "),
    (r"(?i)(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(?=\d)", "port "),
    # Dots keep a cloud region such as us-east-1 in one piece.
    (r"\b([a-z]{2})-([a-z]{4,9})-(\d)\b", r"\1.\2.\3"),
    (">=", " at least "),
    ("<=", " at most "),
    (r"(?<=\d)\+", " or more"),
    ("-only", "only"),
    # A move from one thing to another is a choice of the second.
    (
        r"(?i)\b(?:mov|migrat|switch|chang)ed\b([^.;]{0,60}?) from ([^.;]{1,30}?) to ([^\s,;]*\w)",
        r"\1 on \3 instead of \2",
    ),
    (r"(?i)\breplaced? ([^.;]{1,30}?) with ([^\s,;]*\w)", r"use \2 instead of \1,"),
    (r"从([^,。]{1,20}?)(?:迁移|切换|改|换)(?:到|为|成)([^,。]{1,20})", r"用\2而不是\1"),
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


class _Spelling(NamedTuple):
    meaning: Meaning
    words: int


def tokenize(text: str) -> list[Token]:
    """Return the tokens of a text. A listed phrase, such as `pull request`, is one token."""
    pieces = list(_split(_normalize(text)))
    tokens = []
    at = 0
    while at < len(pieces):
        piece = pieces[at]
        spelling = _look_up(pieces[at : at + _LONGEST_SPELLING_WORDS])
        if spelling is None:
            tokens.append(piece)
            at += 1
            continue
        kind = spelling.meaning.kind
        if piece.code and kind == "light":
            kind = "plain"
        words = " ".join(word.text for word in pieces[at : at + spelling.words])
        tokens.append(Token(key=spelling.meaning.key, kind=kind, text=words, code=piece.code))
        at += spelling.words
    return tokens


def _normalize(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return split_at_dashes(text)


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
            yield from _split_word(match, in_code, starts_sentence)
        elif not in_code:
            yield Token(key=match[0], kind=kind, text=match[0])
        starts_sentence = kind in ("stop", "colon")


def _split_word(match: re.Match[str], in_code: bool, starts_sentence: bool) -> Iterator[Token]:
    """Yield a word, or both words of `tabs/spaces`. Capitals are kept only where they mark a name."""
    word = match[0]
    has_inner_capital = word[1:] != word[1:].lower()
    keeps_case = in_code or has_inner_capital or (word[0].isupper() and not starts_sentence)
    parts = [word]
    if re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", word) and not _is_path(match, in_code):
        parts = word.split("/")
    for part in parts:
        text = part if keeps_case else part.lower()
        yield Token(key=base_form(part.lower()), kind=_UNRESOLVED, text=text, code=in_code)


def _is_path(match: re.Match[str], in_code: bool) -> bool:
    """Return whether two words with a slash are a path, as in `under tests/data`, and not `read/write`."""
    if tuple(map(base_form, match[0].lower().split("/"))) in lexicon().meanings:
        return False
    before = match.string[max(match.start() - _PREPOSITION_CHARS, 0) : match.start()]
    return in_code or bool(re.search(_ENDS_IN_PREPOSITION, before))


def _look_up(pieces: list[Token]) -> _Spelling | None:
    """Return the spelling that the pieces start with, or None if the first is a finished token."""
    first = pieces[0]
    if first.kind not in (_UNRESOLVED, "number"):
        return None
    listed = _find_longest_listed(pieces)
    if listed is None and first.quantity:
        return None
    # In code, `not` or `for` is no word of grammar.
    if listed is None or (first.code and listed.meaning.kind not in CONTENT):
        return _Spelling(Meaning(key=first.key.removeprefix("./"), kind=_guess_kind(first)), words=1)
    return listed


def _find_longest_listed(pieces: list[Token]) -> _Spelling | None:
    """Return the longest listed spelling. Of single words, a proper name (`Black`) wins."""
    known = lexicon()
    first = pieces[0]
    longest = None
    if first.code or not first.text.islower():
        proper = known.proper.get(first.text) or known.proper.get(first.text.lower())
        if proper:
            longest = _Spelling(proper, words=1)
    words: tuple[str, ...] = ()
    for piece in pieces:
        # A number may be part of a spelling, as in `iso 8601`.
        words += (piece.text.lower() if piece.quantity else piece.key,)
        meaning = known.meanings.get(words)
        if meaning and (longest is None or len(words) > 1):
            longest = _Spelling(meaning, words=len(words))
        if words not in known.beginnings:
            break
    return longest


def _guess_kind(piece: Token) -> str:
    """Return the kind of a word that is in no list."""
    if not piece.text.isascii() and re.match(f"[{HAN}]", piece.text):
        return "han"
    if "/" in piece.text:
        return "path"
    if piece.text.isalpha() and piece.text.islower() and not piece.code:
        return "plain"
    return "name"
