"""Picks, among many texts, the few pairs that are close enough to be worth comparing."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from vault_tools.models.embedder import Embedder
from vault_tools.search.analysis import terms_of

NEIGHBOURS = 6

# A text is usually its own nearest neighbour, so one more is taken.
_NEAREST = NEIGHBOURS + 1
# A term in more texts than this tells little, and would make the work quadratic.
_COMMON_TERM_TEXTS = 200
# Bounds the size of the matrix of similarities.
_ROWS_AT_ONCE = 500
# Texts resemble each other if they share more than this part of the shorter one's terms.
_RESEMBLING_SHARE = 1 / 3


def close_pairs(texts: Sequence[str], embedder: Embedder | None) -> list[tuple[int, int]]:
    """Return the positions in `texts` of each text and its nearest neighbours, the lower first."""
    found = set(_pair_by_words(texts))
    if embedder and len(texts) > 1:
        found.update(_pair_by_meaning(texts, embedder))
    return sorted({(min(one, other), max(one, other)) for one, other in found if one != other})


def resemble(one: str, other: str) -> bool:
    """Return whether two texts have much of their wording in common, apart from section headings."""
    ours = _body_terms(one)
    theirs = _body_terms(other)
    if not ours or not theirs:
        return False
    return len(ours & theirs) / min(len(ours), len(theirs)) > _RESEMBLING_SHARE


def _body_terms(text: str) -> set[str]:
    return _distinct_terms(re.sub("(?m)^##.*", "", text))


def _distinct_terms(text: str) -> set[str]:
    return {term for word in text.split() for term in terms_of(word)}


def _pair_by_words(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pair each text with those that share most terms with it. A rare term counts for more."""
    terms_by_text = [_distinct_terms(text) for text in texts]
    texts_by_term = defaultdict(list)
    for position, terms in enumerate(terms_by_text):
        for term in terms:
            texts_by_term[term].append(position)
    holders = {
        term: np.array(found) for term, found in texts_by_term.items() if len(found) <= _COMMON_TERM_TEXTS
    }
    # What each holder of a term scores for it.
    rarities = {
        term: np.full(len(group), math.log1p(len(texts) / len(group))) for term, group in holders.items()
    }
    for position, terms in enumerate(terms_by_text):
        telling = sorted(holders.keys() & terms)
        if not telling:
            continue
        others = np.concatenate([holders[term] for term in telling])
        scores = np.bincount(others, np.concatenate([rarities[term] for term in telling]))
        # A text stands here once for each term that it shares.
        best_first = others[np.argsort(-scores[others], kind="stable")[: _NEAREST * len(telling)]]
        for other in islice(dict.fromkeys(best_first.tolist()), _NEAREST):
            yield position, other


def _pair_by_meaning(texts: Sequence[str], embedder: Embedder) -> Iterator[tuple[int, int]]:
    """Pair each text with those whose vectors are nearest."""
    vectors = embedder.embed(texts)
    count = min(_NEAREST, len(texts))
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        distances = -vectors[start : start + _ROWS_AT_ONCE] @ vectors.T
        nearest = np.argpartition(distances, count - 1)[:, :count]
        for position, others in enumerate(nearest.tolist(), start):
            for other in others:
                yield position, other
