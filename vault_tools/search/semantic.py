"""How close each passage is to a query in meaning, and how far the model can be believed."""

from typing import NamedTuple

import numpy as np

from vault_tools.models.embedder import Embedder
from vault_tools.search import keywords, topic_scores
from vault_tools.search.analysis import terms_of, whole_terms
from vault_tools.search.corpus import Corpus
from vault_tools.search.keywords import Scores
from vault_tools.search.large_builds import Handover
from vault_tools.search.query import Query
from vault_tools.search.vectors import Vectors
from vault_tools.vault.visibility import View

# A model's turn that is as close as a person's is less likely to be what was asked for.
ASSISTANT_SHARE = 0.7


class Meaning(NamedTuple):
    """What the model says of one query."""

    # The cosine of each passage, scaled down by `coverage`.
    passages: Scores
    # The share of the query in scripts that the model knows.
    coverage: float
    # The share of the query in words that the model or the vault knows. Any other word is embedded from
    # its fragments, and what is close to those is chance.
    familiarity: float
    # How much each entry shares the query's subjects, which a small model cannot tell.
    subjects: Scores


def measure(
    corpus: Corpus, query: Query, vectors: Vectors, view: View, handover: Handover | None = None
) -> Meaning:
    """Return how close in meaning the corpus is to `query`, embedding passages that have no vector yet."""
    embedder = vectors.embedder
    coverage = embedder.coverage(query.text)
    if not coverage:
        return no_meaning(corpus)
    vector = embedder.embed_query(query.text, lambda word: _word_rarity(corpus, query, word) ** 0.5)
    cosines = np.nan_to_num(vectors.similarities(corpus, view, vector, handover)).astype(np.float64)
    speaker_weights = np.where(corpus.passage_column("by_assistant"), ASSISTANT_SHARE, 1.0)
    return Meaning(
        passages=cosines * speaker_weights * coverage,
        coverage=coverage,
        familiarity=_familiarity(corpus, query, embedder),
        subjects=topic_scores.shared(corpus, query),
    )


def no_meaning(corpus: Corpus) -> Meaning:
    """Return the meaning that leaves the ranking to keywords alone."""
    return Meaning(
        passages=np.zeros(corpus.passage_count),
        coverage=0,
        familiarity=0,
        subjects=np.zeros(corpus.entry_count),
    )


def _familiarity(corpus: Corpus, query: Query, embedder: Embedder) -> float:
    """Return the share of the query's words, weighed by rarity, that the model or the vault knows."""
    rarities = []
    known_rarities = []
    for word in query.text.split():
        rarity = _word_rarity(corpus, query, word)
        rarities.append(rarity)
        if embedder.knows(word) or all(len(corpus.holders(term)) for term in whole_terms(word)):
            known_rarities.append(rarity)
    if not any(rarities):
        return 0
    return sum(known_rarities) / sum(rarities)


def _word_rarity(corpus: Corpus, query: Query, word: str) -> float:
    """Return the rarity of the word's rarest term. A word that is not scored has 0."""
    terms = [term for term in terms_of(word) if term in query.terms]
    return max((keywords.rarity(corpus, term) for term in terms), default=0)
