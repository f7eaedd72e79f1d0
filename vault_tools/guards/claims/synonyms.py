"""Uses vectors to find the synonyms that the word lists lack."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from vault_tools.guards.claims.overlap import mass
from vault_tools.guards.claims.parsed_claim import ParsedClaim

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder

# Related words that do not mean the same. Each model has its own scale, and these show where its bar is.
_NEAR_MISSES = (("upload", "download"), ("images", "videos"), ("server", "client"))
# How much closer than those a synonym is: `car` and `vehicle` pass, and `car` and `driver` do not.
_MARGIN = 0.1
# Claims with more unmatched words than this, in all or for each shared word, are about different things.
_MAX_UNMATCHED = 3
_MAX_UNMATCHED_PER_SHARED_WORD = 2
# Opposites made with a prefix have close vectors too, but they end alike: `inbound` and `outbound`.
_ENDING_CHARS = 4


def replace_synonyms(text: str, new: ParsedClaim, old: ParsedClaim, embedder: Embedder) -> str:
    """Return the new claim's text, with each word that has a synonym in the old claim replaced by that."""
    ours = _unmatched_words(new, old)
    if not 0 < len(ours) <= _MAX_UNMATCHED:
        return text
    theirs = _unmatched_words(old, new)
    if not 0 < len(theirs) <= _MAX_UNMATCHED:
        return text
    shared = mass(term for term in new.terms if term.key in old.known)
    if max(len(ours), len(theirs)) > shared * _MAX_UNMATCHED_PER_SHARED_WORD:
        return text

    words = [*ours, *theirs, *(word for pair in _NEAR_MISSES for word in pair)]
    vectors = dict(zip(words, embedder.embed(words), strict=True))
    bar = max(float(vectors[one] @ vectors[other]) for one, other in _NEAR_MISSES) + _MARGIN
    for word in ours:
        closeness, synonym = max((float(vectors[word] @ vectors[other]), other) for other in theirs)
        if closeness >= bar and word[-_ENDING_CHARS:] != synonym[-_ENDING_CHARS:]:
            text = re.sub(rf"(?i)\b{re.escape(word)}\b", synonym, text)
    return text


def _unmatched_words(claim: ParsedClaim, other: ParsedClaim) -> list[str]:
    """Return the ordinary words of `claim` that `other` lacks."""
    known = other.known
    return sorted({term.text for term in claim.ordinary_terms if term.key not in known})
