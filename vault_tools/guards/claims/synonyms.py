"""Use vectors to find the synonyms that the word lists lack."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from vault_tools.guards.claims.overlap import mass
from vault_tools.guards.claims.parsed_claim import ParsedClaim

if TYPE_CHECKING:
    from vault_tools.models.embedder import Embedder

# Related words that do not mean the same. Each model has its own scale, and these show where its bar is.
_NEAR_MISSES = (("upload", "download"), ("images", "videos"), ("server", "client"))
_MARGIN = 0.1
_UNMATCHED_WORDS = 3


def in_the_words_of(text: str, new: ParsedClaim, old: ParsedClaim, embedder: Embedder) -> str:
    """The new claim's text, with each word that has a synonym in the old claim replaced by that."""
    ours, theirs = _unmatched(new, old), _unmatched(old, new)
    shared = mass(term for term in new.terms if term.key in old.premise.known)
    if not ours or not theirs or max(len(ours), len(theirs)) > min(_UNMATCHED_WORDS, shared * 2):
        return text
    words = [*ours, *theirs, *(word for pair in _NEAR_MISSES for word in pair)]
    vectors = dict(zip(words, embedder.embed(words), strict=True))
    bar = max(float(vectors[one] @ vectors[other]) for one, other in _NEAR_MISSES) + _MARGIN
    for word in ours:
        closeness, synonym = max((float(vectors[word] @ vectors[other]), other) for other in theirs)
        # Opposites made with a prefix, such as inbound and outbound, have close vectors too.
        if closeness >= bar and word[-4:] != synonym[-4:]:
            text = re.sub(rf"(?i)\b{re.escape(word)}\b", synonym, text)
    return text


def _unmatched(claim: ParsedClaim, other: ParsedClaim) -> list[str]:
    return sorted(
        {
            term.text
            for term in claim.terms
            if term.kind == "plain" and term.text.isalpha() and not term.code and not term.families
            if term.key not in other.premise.known
        }
    )
