"""What an erasure looks for, and whether a piece of text has it."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from vault_tools.search.analysis import is_unspaced, terms_of, whole_terms
from vault_tools.search.query import FUNCTION_WORDS
from vault_tools.vault import naming

# What stands in the place of erased text, and of an erased name. Other clones recognise both.
BLANK = "(erased)"
ERASED_NAME = "erased"

# With this many quotes, looking them up by their first characters is quicker than trying each.
_MANY_QUOTES = 200
# How many characters that look-up uses, and so the length of the shortest quote.
_PREFIX_CHARS = 8
# A file's name may hold only the start of a long string.
_NAME_CHARS = 16
# A table for bytes.translate: letters become lower case, and all but letters and digits a space.
_ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()
_ID_SHAPED = re.compile("[a-z0-9]{10,}")
_ACCENTS_AND_INVISIBLES = "[\u0300-\u036f\u00ad\u200b-\u200d\ufe0f]"


@dataclass
class Criteria:
    """A topic's `words`, within a period and project; exact strings and their `blanks`; or `quotes`.

    Quotes are flattened lines, paths and ids of erased entries. They take the records that derive from an
    entry, and other files only with `everywhere`, which a plan of the first release may have. `own_ids` are
    the random ids that have one of the words by chance. `spellings` are other forms of the strings, which
    are blanked only as whole words. The names of the fields are stored in a saved plan.
    """

    words: list[str] = field(default_factory=list)
    period: list[float] | None = None
    slug: str | None = None
    blanks: dict[str, str] = field(default_factory=dict)
    quotes: list[str] = field(default_factory=list)
    everywhere: bool = False
    own_ids: list[str] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)

    @property
    def is_narrowed(self) -> bool:
        """Return whether it is limited to a period or a project."""
        return bool(self.period or self.slug)

    def covers_project(self, slug: str | None) -> bool:
        """Return whether it applies to this project, or with None to what belongs to no project."""
        return self.slug in (None, slug)

    def covers_time(self, moment: float) -> bool:
        """Return whether it applies to something from this time."""
        if not self.period:
            return True
        start, end = self.period
        return start <= moment < end

    def matches(self, text: str) -> bool:
        """Return whether `text` has the topic, a quote or a string."""
        return self.has_topic(text) or self.has_quote(text) or self.has_string(text)

    def has_topic(self, text: str) -> bool:
        """Return whether `text` has all the words, by the same terms that search has."""
        if not self.words:
            return False
        if self.own_ids:
            text = _ID_SHAPED.sub(lambda found: "" if found[0] in self._own_ids else found[0], text)
        terms = set(chain.from_iterable(map(terms_of, set(text.split()))))

        def has_term(term: str) -> bool:
            if term in terms:
                return True
            # A name like ACME-42 is found inside a longer one too, as in a file's name.
            parts = flatten(term)
            return " " in parts and f" {parts} " in f" {flatten(text)} "

        return all(any(map(has_term, choices)) for choices in self._required_terms)

    def ignore_ids(self, ids: Iterable[str]) -> None:
        """Stop finding the words inside these random ids. A whole id can still be asked for."""
        wanted = set(chain.from_iterable(self._required_terms))
        asked = " ".join(self.words).lower()
        self.own_ids = sorted(one for one in ids if one not in asked and wanted.intersection(terms_of(one)))
        vars(self).pop("_own_ids", None)

    def has_quote(self, text: str) -> bool:
        """Return whether `text` has any of the quotes."""
        if not self.quotes:
            return False
        flat = flatten(text)
        if len(self.quotes) < _MANY_QUOTES:
            return any(quote in flat for quote in self.quotes)
        by_prefix = self._quotes_by_prefix
        prefixes = by_prefix.keys() & {flat[at : at + _PREFIX_CHARS] for at in range(len(flat))}
        return any(quote in flat for prefix in prefixes for quote in by_prefix[prefix])

    def has_string(self, text: str) -> bool:
        """Return whether blanking would change `text`."""
        return self.blank(text) != text

    def is_in_name(self, name: str) -> bool:
        """Return whether a file's name has one of the strings, or was made from one."""
        return any(string in name or naming.stem(string)[:_NAME_CHARS] in name for string in self.blanks)

    def blank(self, text: str) -> str:
        """Return `text` with each string replaced by its blank."""
        for string, blank in self.blanks.items():
            text = text.replace(string, blank)
        for spelling in self.spellings:
            if spelling in text:
                text = re.sub(f"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", BLANK, text)
        return text

    def add_quotes(self, quotes: set[str]) -> None:
        """Look for these quotes too, but for the very short ones."""
        long_enough = {quote for quote in quotes if len(quote) >= _PREFIX_CHARS}
        self._set_quotes(sorted(long_enough.union(self.quotes)))

    def drop_quotes(self, quotes: set[str]) -> None:
        """Stop looking for these quotes."""
        if not quotes.isdisjoint(self.quotes):
            self._set_quotes([quote for quote in self.quotes if quote not in quotes])

    def spare(self, text: str) -> None:
        """Stop looking for whatever this text has, which is known to stay."""
        self.blanks = {string: blank for string, blank in self.blanks.items() if string not in text}
        self.spellings = [spelling for spelling in self.spellings if spelling not in text]
        if self.has_quote(text):
            flat = flatten(text)
            self.drop_quotes({quote for quote in self.quotes if quote in flat})

    def _set_quotes(self, quotes: list[str]) -> None:
        self.quotes = quotes
        vars(self).pop("_quotes_by_prefix", None)

    @cached_property
    def _own_ids(self) -> set[str]:
        return set(self.own_ids)

    @cached_property
    def _quotes_by_prefix(self) -> dict[str, list[str]]:
        grouped: dict[str, list[str]] = {}
        for quote in self.quotes:
            grouped.setdefault(quote[:_PREFIX_CHARS], []).append(quote)
        return grouped

    @cached_property
    def _required_terms(self) -> list[list[str]]:
        """Return lists of terms, of each of which a matching text has at least one.

        A word gives its term. Each character of an unspaced run gives the pairs that it is part of.
        """
        required = []
        for word in self.words:
            terms = whole_terms(word)
            pairs = [term for term in terms if is_unspaced(term)]
            required += [[term] for term in terms if term not in pairs]
            characters = set("".join(pairs))
            for character in (characters - FUNCTION_WORDS) or characters:
                required.append([pair for pair in pairs if character in pair])
        return required


def flatten(text: str) -> str:
    """Return `text` without case, markup and line breaks, so that a quotation is found however it was set."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_WORDS).decode().split())
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


def fold(text: str) -> str:
    """Return `text` without case, accents and invisible characters."""
    if text.isascii():
        return text.lower()
    plain = re.sub(_ACCENTS_AND_INVISIBLES, "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", plain).casefold()
