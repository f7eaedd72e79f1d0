"""Cut text into tokens, so that different spellings of one meaning get one key."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import HAN, PIECE, Entry, lexicon, stem, undash
from vault_tools.guards.claims.quantities import Quantity

CONTENT = frozenset({"light", "plain", "name", "path", "han", "number"})
_PARTS = re.compile(
    rf"(?P<tick>`+)|(?P<stop>[.!?](?=\s|$|[{HAN}])|[。;\n—–]| -+ )"
    rf"|(?P<comma>[,、()])|(?P<colon>:(?!\w)|:(?=[{HAN}])|=)"
    rf"|(?P<number>{quantities.PATTERN})|{PIECE}"
)
# A move from one thing to another is a choice of the second.
_MOVES = (
    (
        r"(?i)\b(?:mov|migrat|switch|chang)ed\b([^.;]{0,60}?) from ([^.;]{1,30}?) to ([^\s,;]*\w)",
        r"\1 on \3 instead of \2",
    ),
    (r"(?i)\breplaced? ([^.;]{1,30}?) with ([^\s,;]*\w)", r"use \2 instead of \1,"),
    (r"从([^,。]{1,20}?)(?:迁移|切换|改|换)(?:到|为|成)([^,。]{1,20})", r"用\2而不是\1"),
)


class Token(NamedTuple):
    key: str
    kind: str
    text: str
    code: bool = False
    quantity: Quantity | None = None


def tokenize(text: str) -> list[Token]:
    pieces = list(_pieces(_plain(text)))
    tokens: list[Token] = []
    at = 0
    while at < len(pieces):
        token, size = _longest(pieces, at) if pieces[at].kind in ("", "number") else (pieces[at], 1)
        tokens.append(token)
        at += size
    return tokens


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = re.sub(r"(?i)\b(?:can't|won't|shan't)|n't\b|(?<=\bdo)nt\b", " not", text)
    text = re.sub(r"(?im)'(?:s|re|ve|ll|d|m)\b|\*\*|^\s*(?:[-*+#>]+|\d+\.)\s", " ", text)
    text = re.sub(r"(?i)(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(?=\d)", "port ", text)
    text = re.sub(r"\b([a-z]{2})-([a-z]{4,9})-(\d)\b", r"\1.\2.\3", text)
    text = re.sub(r"(?<=\d)\+", " or more", text.replace(">=", " at least ").replace("<=", " at most "))
    text = text.replace("-only", "only")
    for pattern, meaning in _MOVES:
        text = re.sub(pattern, meaning, text)
    return undash(text)


def _pieces(text: str) -> Iterator[Token]:
    code = False
    opening = True
    for match in _PARTS.finditer(text):
        kind, word = match.lastgroup, match[0]
        if kind == "tick":
            code = not code
        elif kind == "number":
            quantity = quantities.parse(word)
            yield Token(f"{quantity.unit}={quantity.value}", "number", word, code, quantity)
        elif kind:
            if not code:
                yield Token(word, kind, word)
        else:
            marked = code or (word[0].isupper() and not opening) or word[1:] != word[1:].lower()
            alternatives = re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", word) and not _is_path(match, code)
            for part in word.split("/") if alternatives else [word]:
                yield Token(stem(part.lower()), "", part if marked else part.lower(), code)
        opening = kind in ("stop", "colon")


def _is_path(match: re.Match[str], code: bool) -> bool:
    if tuple(map(stem, match[0].lower().split("/"))) in lexicon().entries:
        return False
    before = match.string[max(match.start() - 12, 0) : match.start()]
    return code or bool(re.search(r"(?:\b(?:in|under|to|into|at|from)(?: the)?|[在到]) ?$", before))


def _longest(pieces: list[Token], at: int) -> tuple[Token, int]:
    known = lexicon()
    first = pieces[at]
    marked = first.code or not first.text.islower()
    entry = known.proper.get(first.text) or known.proper.get(first.text.lower()) if marked else None
    size = 1
    stems: tuple[str, ...] = ()
    for piece in pieces[at : at + 8]:
        stems += (piece.text.lower() if piece.quantity else piece.key,)
        if (found := known.entries.get(stems)) and (entry is None or len(stems) > 1):
            entry, size = found, len(stems)
        if stems not in known.beginnings:
            break
    if entry is None and first.quantity:
        return first, 1
    if entry is None or (first.code and entry.kind not in CONTENT):
        entry, size = Entry(first.key.removeprefix("./"), _unknown_kind(first)), 1
    kind = "plain" if first.code and entry.kind == "light" else entry.kind
    return Token(entry.key, kind, " ".join(piece.text for piece in pieces[at : at + size]), first.code), size


def _unknown_kind(piece: Token) -> str:
    if re.match(f"[{HAN}]", piece.text):
        return "han"
    if "/" in piece.text:
        return "path"
    return "plain" if piece.text.isalpha() and piece.text.islower() and not piece.code else "name"
