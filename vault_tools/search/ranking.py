"""Orders a corpus for a query."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.models.embedder import Floats
from vault_tools.search.corpus import Corpus
from vault_tools.search.query import Query

K1, B = 1.2, 0.75


class Ranked(NamedTuple):
    passage: int
    score: float
    explanation: str


def rarity(corpus: Corpus, term: str) -> float:
    holders = np.count_nonzero(np.diff(corpus.entry_of[corpus.postings(term)[0]], prepend=-1))
    return math.log(1 + (corpus.entry_count - holders + 0.5) / (holders + 0.5))


def rank(
    corpus: Corpus, query: Query, cosines: "Floats | None", trust: float, limit: int
) -> tuple[list[Ranked], int]:
    lengths = corpus.of_passages("length")
    whole_lengths = np.bincount(corpus.entry_of, lengths)
    whole, local, held = (
        np.zeros(corpus.entry_count),
        np.zeros(corpus.passage_count),
        np.zeros(corpus.entry_count),
    )
    mass = 1e-9
    for term in query.terms:
        passages, counts = corpus.postings(term)
        weight = rarity(corpus, term)
        totals = np.bincount(corpus.entry_of[passages], counts, corpus.entry_count)
        whole += weight * totals / (totals + K1 * (1 - B + B * whole_lengths / max(whole_lengths.mean(), 1)))
        local[passages] += (
            weight * counts / (counts + K1 * (1 - B + B * lengths[passages] / max(lengths.mean(), 1)))
        )
        held += weight * (totals > 0)
        mass += weight
    matched = np.zeros(corpus.entry_count)
    for keyword in query.keywords:
        matched += np.all([_holds(corpus, term) for term in keyword], axis=0)
    meaning = np.zeros(corpus.passage_count) if cosines is None else np.nan_to_num(cosines) * trust
    scores = (whole + corpus.best(local)) / mass + corpus.best(meaning)
    close = corpus.best(meaning) >= 0.2 + 0.02 * math.log(corpus.entry_count)
    if not (close | (matched > 0) | (held >= 0.25 * mass)).any():
        return [], 0
    found = np.flatnonzero(close | (held > 0))
    order = found[np.lexsort((-corpus.written[found], -scores[found].round(6), -matched[found]))][:limit]
    within = local / mass + meaning
    spans = map(corpus.passages_in, order)
    best = [span.start + int(within[span].argmax()) for span in spans]
    return [Ranked(p, float(scores[e]), "") for p, e in zip(best, order, strict=True)], len(found)


def _holds(corpus: Corpus, term: str) -> NDArray[np.bool_]:
    return np.bincount(corpus.entry_of[corpus.postings(term)[0]], minlength=corpus.entry_count) > 0
