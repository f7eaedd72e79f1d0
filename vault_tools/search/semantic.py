"""How close each passage is to a query in meaning, and how far the model can be believed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.models.embedder import Embedder, Floats
from vault_tools.search import keywords
from vault_tools.search.analysis import terms_of, whole_terms
from vault_tools.search.corpus import Corpus
from vault_tools.search.deadline import Deadline
from vault_tools.search.keywords import Scores
from vault_tools.search.large_builds import Handover
from vault_tools.search.query import Query
from vault_tools.search.vectors import Products, Vectors
from vault_tools.vault.visibility import View

# A model's turn that is as close as a person's is less likely to be what was asked for.
ASSISTANT_SHARE = 0.7
# An alias that is closer than its entry's text takes the entry this share of the way there.
ALIAS_SHARE = 0.5
# How much closer the closest of many unrelated passages is, for each unit of the logarithm of their number.
CHANCE_GROWTH = 0.023
# In a query's vector, a word counts by this power of its rarity in the vault.
RARITY_POWER = 0.5


class Meaning(NamedTuple):
    """What the model says of one query."""

    # The cosine of each passage, scaled down by `coverage`.
    passages: Scores
    # Whether each passage has a vector. Those that have none have a cosine of 0.
    is_embedded: NDArray[np.bool_]
    # The share of the query in scripts that the model knows.
    coverage: float
    # The share of the query in words that the model or the vault knows. Any other word is embedded from
    # its fragments, and what is close to those is chance.
    familiarity: float


def measure(
    corpus: Corpus, query: Query, vectors: Vectors, view: View, handover: Handover | None = None
) -> Meaning:
    """Return how close in meaning the corpus is to `query`, embedding passages that have no vector yet."""
    embedder = vectors.embedder
    coverage = embedder.coverage(query.text)
    if not coverage:
        return no_meaning(corpus)
    vector = embedder.embed_query(query.text, lambda word: _word_rarity(corpus, query, word) ** RARITY_POWER)
    products = vectors.products(corpus, view, vector, handover)
    cosines = vectors.calibration(len(vector)).scale(_blend_aliases(products))
    return _to_meaning(corpus, cosines, coverage, _familiarity(corpus, query, embedder))


def measure_prompt(corpus: Corpus, text: str, vectors: Vectors, view: View, deadline: Deadline) -> Meaning:
    """Return how close the corpus is to a prompt, beyond the likeness of any two texts on software work."""
    coverage = vectors.embedder.coverage(text)
    if not coverage:
        return no_meaning(corpus)
    vector = vectors.embedder.embed([text])[0]
    calibration = vectors.calibration(len(vector))
    centred = calibration.centred(vector)
    products = vectors.products(corpus, view, centred, deadline=deadline)
    # This takes the centre out of the passages too, without touching their stored vectors.
    cosines = _blend_aliases(products) - centred @ calibration.centre
    return _to_meaning(corpus, cosines, coverage, familiarity=1)


def no_meaning(corpus: Corpus) -> Meaning:
    """Return the meaning that leaves the ranking to keywords alone."""
    return Meaning(
        passages=np.zeros(corpus.passage_count),
        is_embedded=np.zeros(corpus.passage_count, bool),
        coverage=0,
        familiarity=0,
    )


def chance_gain(corpus: Corpus, meaning: Meaning) -> Scores:
    """Return, for each entry, what having many passages adds by chance to the cosine of its closest."""
    return CHANCE_GROWTH * meaning.coverage * np.log(np.bincount(corpus.entry_of))


def _blend_aliases(products: Products) -> Floats:
    closer = np.fmax(products.aliases, products.passages)
    return products.passages + ALIAS_SHARE * (closer - products.passages)


def _to_meaning(corpus: Corpus, cosines: Floats, coverage: float, familiarity: float) -> Meaning:
    speaker_weights = np.where(corpus.passage_column("by_assistant"), ASSISTANT_SHARE, 1.0)
    return Meaning(
        passages=np.nan_to_num(cosines).astype(np.float64) * speaker_weights * coverage,
        is_embedded=~np.isnan(cosines),
        coverage=coverage,
        familiarity=familiarity,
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
