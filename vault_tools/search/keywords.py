"""BM25 over whole entries and over their passages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.search.corpus import Corpus

Scores = NDArray[np.float64]

K1, B = 1.5, 0.75
# A model's turns are long and general; what is worth recalling was mostly said by the person.
ASSISTANT_SHARE = 0.5
# A question and its answer, or a sentence and its subject, often lie in adjoining passages.
NEIGHBOUR_SHARE = 0.5


class KeywordScores(NamedTuple):
    """Each runs from 0 to 1, the score of a text that is saturated with every term."""

    entries: Scores
    passages: Scores


def rarity(corpus: Corpus, term: str) -> float:
    holders = len(corpus.holders(term))
    return math.log(1 + (corpus.entry_count - holders + 0.5) / (holders + 0.5))


def count_held(corpus: Corpus, terms: Iterable[str], parts: Mapping[str, Sequence[str]]) -> NDArray[np.intp]:
    """How many of the terms each entry holds: whole, or as all of the `parts` that are given for one."""
    counts = np.zeros(corpus.entry_count, np.intp)
    for term in terms:
        held = np.zeros(corpus.entry_count, bool)
        if term in parts:
            held |= count_held(corpus, parts[term], {}) == len(parts[term])
        held[corpus.holders(term)] = True
        counts += held
    return counts


def score(corpus: Corpus, terms: Iterable[str]) -> KeywordScores:
    rarities = {term: rarity(corpus, term) for term in terms}
    shares = {term: value / sum(rarities.values()) for term, value in rarities.items()}
    voices = np.where(corpus.of_passages("by_assistant"), ASSISTANT_SHARE, 1.0)
    lengths = corpus.of_passages("length").astype(float)
    # Within a whole conversation, the model's many turns would still outweigh the person's.
    weights = voices**2
    entry_damping = _damping(np.bincount(corpus.entry_of, lengths * weights))
    entries = np.zeros(corpus.entry_count)
    for term, share in shares.items():
        rows, counts = corpus.postings(term)
        holders = corpus.holders(term)
        totals = np.bincount(corpus.entry_of[rows], counts * weights[rows])[holders]
        entries[holders] += share * totals / (totals + entry_damping[holders])
    if corpus.entry_count == corpus.passage_count:
        return KeywordScores(entries, entries)
    links = NEIGHBOUR_SHARE * (np.diff(corpus.entry_of) == 0)
    damping = _damping(_with_neighbours(lengths, links))
    passages = np.zeros(corpus.passage_count)
    for term, share in shares.items():
        nearby = _with_neighbours(
            np.bincount(*corpus.postings(term), corpus.passage_count).astype(float), links
        )
        passages += share * nearby / (nearby + damping)
    return KeywordScores(entries, passages * voices)


def _damping(lengths: NDArray[np.generic]) -> Scores:
    sizes = lengths.astype(np.float64)
    return K1 * (1 - B + B * sizes / max(float(sizes.mean()), 1))


def _with_neighbours(values: Scores, links: Scores) -> Scores:
    spread = values.copy()
    spread[1:] += links * values[:-1]
    spread[:-1] += links * values[1:]
    return spread
