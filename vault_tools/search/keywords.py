"""BM25 over whole entries and over their passages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.search.corpus import Corpus

Scores = NDArray[np.float64]

# BM25's usual parameters: how slowly repeats of a term saturate, and how much length counts against a text.
K1 = 1.5
B = 0.75
# A model's turns are long and general; what is worth recalling was mostly said by the person.
ASSISTANT_SHARE = 0.5
# A question and its answer, or a sentence and its subject, often lie in adjoining passages.
NEIGHBOUR_SHARE = 0.5


class KeywordScores(NamedTuple):
    """Scores from 0 to 1, which is that of a text saturated with every term."""

    entries: Scores
    passages: Scores


def score(corpus: Corpus, terms: Iterable[str]) -> KeywordScores:
    """Return how well each entry and each passage matches the terms."""
    rarities = {term: rarity(corpus, term) for term in terms}
    total_rarity = sum(rarities.values())
    shares = {term: value / total_rarity for term, value in rarities.items()}
    speaker_weights = np.where(corpus.passage_column("by_assistant"), ASSISTANT_SHARE, 1.0)
    lengths = corpus.passage_column("length").astype(float)
    # Squared, since within a whole conversation the model's many turns would still outweigh the person's.
    entries = _score_entries(corpus, shares, lengths, speaker_weights**2)
    if corpus.has_one_passage_per_entry:
        return KeywordScores(entries=entries, passages=entries)
    passages = _score_passages(corpus, shares, lengths) * speaker_weights
    return KeywordScores(entries=entries, passages=passages)


def rarity(corpus: Corpus, term: str) -> float:
    """Return BM25's inverse document frequency of `term`."""
    return rarity_among(corpus.entry_count, len(corpus.holders(term)))


def rarity_among(entry_count: int, holders: int) -> float:
    """Return the rarity of a term that `holders` of so many entries hold."""
    return math.log(1 + (entry_count - holders + 0.5) / (holders + 0.5))


def count_held(corpus: Corpus, terms: Iterable[str], parts: Mapping[str, Sequence[str]]) -> NDArray[np.intp]:
    """Return how many of the terms each entry holds: whole, or as all of the `parts` given for one."""
    counts = np.zeros(corpus.entry_count, np.intp)
    for term in terms:
        is_held = np.zeros(corpus.entry_count, bool)
        if term in parts:
            is_held |= holds_all(corpus, parts[term], {})
        is_held[corpus.holders(term)] = True
        counts += is_held
    return counts


def holds_all(corpus: Corpus, terms: Sequence[str], parts: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    """Return whether each entry holds every one of the terms, in the sense of `count_held`."""
    has_all: NDArray[np.bool_] = count_held(corpus, terms, parts) == len(terms)
    return has_all


def _score_entries(corpus: Corpus, shares: Mapping[str, float], lengths: Scores, weights: Scores) -> Scores:
    """Score each entry as one text, in which a passage's words count by its weight."""
    damping = _damping(np.bincount(corpus.entry_of, lengths * weights))
    scores = np.zeros(corpus.entry_count)
    for term, share in shares.items():
        passages, counts = corpus.postings(term)
        holders = corpus.holders(term)
        totals = np.bincount(corpus.entry_of[passages], counts * weights[passages])[holders]
        scores[holders] += share * totals / (totals + damping[holders])
    return scores


def _score_passages(corpus: Corpus, shares: Mapping[str, float], lengths: Scores) -> Scores:
    """Score each passage together with a share of its neighbours in the same entry."""
    links = np.where(np.diff(corpus.entry_of) == 0, NEIGHBOUR_SHARE, 0.0)
    damping = _damping(_add_neighbours(lengths, links))
    scores = np.zeros(corpus.passage_count)
    for term, share in shares.items():
        passages, counts = corpus.postings(term)
        own = np.bincount(passages, counts, minlength=corpus.passage_count).astype(float)
        nearby = _add_neighbours(own, links)
        scores += share * nearby / (nearby + damping)
    return scores


def _damping(lengths: NDArray[np.generic]) -> Scores:
    """Return, for each text, the count at which a term earns half of its share."""
    sizes = lengths.astype(np.float64)
    return K1 * (1 - B + B * sizes / max(float(sizes.mean()), 1))


def _add_neighbours(values: Scores, links: Scores) -> Scores:
    """Return each value plus its two neighbours. `links[i]` weighs what passes between `i` and `i + 1`."""
    spread = values.copy()
    spread[1:] += links * values[:-1]
    spread[:-1] += links * values[1:]
    return spread
