"""Picks, among many texts, the few pairs that are close enough to be worth comparing."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from vault_tools.models.embedder import Embedder
from vault_tools.search.analysis import terms_of

NEIGHBOURS = 6

_COMMON_TERM_TEXTS = 200
_ROWS_AT_ONCE = 500


def close_pairs(texts: Sequence[str], embedder: Embedder | None) -> list[tuple[int, int]]:
    """Positions in `texts`, the lower first."""
    found = set(_by_words(texts))
    if embedder and len(texts) > 1:
        found.update(_by_meaning(texts, embedder))
    return sorted({(min(pair), max(pair)) for pair in found if pair[0] != pair[1]})


def resemble(one: str, other: str) -> bool:
    """Whether two texts have much of their wording in common."""
    ours, theirs = (set(terms_of(re.sub("(?m)^##.*", "", text))) for text in (one, other))
    return 3 * len(ours & theirs) > min(len(ours), len(theirs)) > 0


def _by_words(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    terms = [set(terms_of(text)) for text in texts]
    holders = defaultdict(list)
    for position, its_terms in enumerate(terms):
        for term in its_terms:
            holders[term].append(position)
    for position, its_terms in enumerate(terms):
        shared: dict[int, float] = defaultdict(float)
        for others in (holders[term] for term in sorted(its_terms)):
            for other in others if len(others) <= _COMMON_TERM_TEXTS else ():
                shared[other] += math.log1p(len(texts) / len(others))
        yield from ((position, other) for other, _ in Counter(shared).most_common(NEIGHBOURS + 1))


def _by_meaning(texts: Sequence[str], embedder: Embedder) -> Iterator[tuple[int, int]]:
    vectors, count = embedder.embed(texts), min(NEIGHBOURS + 1, len(texts))
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        nearest = np.argpartition(-vectors[start : start + _ROWS_AT_ONCE] @ vectors.T, count - 1)[:, :count]
        yield from ((start + row, other) for row, others in enumerate(nearest.tolist()) for other in others)
