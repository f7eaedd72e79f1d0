"""What an erasure looks for, and whether a piece of text has it."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from vault_tools.search.analysis import count_terms, is_unspaced, whole_terms
from vault_tools.search.query import FUNCTION_WORDS
from vault_tools.vault import naming

BLANK = "(erased)"
# A shorter line could be anyone's, so finding it elsewhere does not make it a quotation.
QUOTE_BYTES = 24

_ANCHOR = 8
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()


@dataclass
class Criteria:
    """A topic's `words`, within a period and project; exact strings and their `blanks`; or `quotes`.

    Quotes are flattened lines, paths and ids of erased entries. They take the records that derive from an
    entry, and other files only if they are sought `everywhere`.
    """

    words: list[str] = field(default_factory=list)
    period: list[float] | None = None
    slug: str | None = None
    blanks: dict[str, str] = field(default_factory=dict)
    quotes: list[str] = field(default_factory=list)
    everywhere: bool = False

    @property
    def is_narrowed(self) -> bool:
        return bool(self.period or self.slug)

    def covers(self, slug: str | None, moment: float) -> bool:
        return self.slug in (None, slug) and (not self.period or self.period[0] <= moment < self.period[1])

    def may_have_topic(self, text: str) -> bool:
        """Much quicker than `has_topic`, and never false where that is true."""
        folded = _folded(text)
        return bool(self.words) and all(stub in folded for stub in self._stubs)

    def has_topic(self, text: str) -> bool:
        """All of the words: English by stem, and Chinese even where a particle stands between them."""
        if not self.may_have_topic(text):
            return False
        terms, flat = count_terms(text), f" {flattened(text)} "
        # A name like ACME-42 is found inside a longer one too, as in a file's name.
        return all(
            any(
                term in terms or (" " in (parts := flattened(term)) and f" {parts} " in flat)
                for term in choices
            )
            for choices in self._needed
        )

    def has_quote(self, text: str) -> bool:
        if not self.quotes:
            return False
        flat = flattened(text)
        if len(self.quotes) < 200:
            return any(quote in flat for quote in self.quotes)
        starts = self._by_start.keys() & {flat[at : at + _ANCHOR] for at in range(len(flat))}
        return any(quote in flat for start in starts for quote in self._by_start[start])

    def blanked(self, text: str) -> str:
        for string, blank in self.blanks.items():
            text = text.replace(string, blank)
        return text

    def is_in_name(self, name: str) -> bool:
        return any(string in name or naming.stem(string)[:16] in name for string in self.blanks)

    def quote(self, quotes: set[str]) -> None:
        self.quotes = sorted({quote for quote in quotes if len(quote) >= _ANCHOR}.union(self.quotes))
        vars(self).pop("_by_start", None)

    def unquote(self, quotes: set[str]) -> None:
        if not quotes.isdisjoint(self.quotes):
            self.quotes = [quote for quote in self.quotes if quote not in quotes]
            vars(self).pop("_by_start", None)

    def spare(self, text: str) -> None:
        """Stop looking for whatever this text has, which is known to stay."""
        self.blanks = {string: blank for string, blank in self.blanks.items() if string not in text}
        if self.has_quote(text):
            flat = flattened(text)
            self.unquote({quote for quote in self.quotes if quote in flat})

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for quote in self.quotes:
            grouped.setdefault(quote[:_ANCHOR], []).append(quote)
        return grouped

    @cached_property
    def _needed(self) -> list[list[str]]:
        """For each word, its term. For each character of an unspaced run, the pairs that it is part of."""
        needed = []
        for word in self.words:
            terms = whole_terms(word)
            pairs = [term for term in terms if is_unspaced(term)]
            needed += [[term] for term in terms if term not in pairs]
            characters = set("".join(pairs))
            for character in characters - FUNCTION_WORDS or characters:
                needed.append([pair for pair in pairs if character in pair])
        return needed

    @cached_property
    def _stubs(self) -> list[str]:
        """A stem may end otherwise than its word does."""
        single = (
            part for choices in self._needed if not choices[1:] for part in flattened(choices[0]).split()
        )
        return [term[:-2] if term.isascii() and term.isalpha() else term for term in single]


def flattened(text: str) -> str:
    """Without case, markup and line breaks, so that a quotation is found however it was set."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_WORDS).decode().split())
    return " ".join(re.findall(r"[^\W_]+", _folded(text)))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = re.sub("[\u0300-\u036f\u00ad\u200b-\u200d\ufe0f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", plain).casefold()
