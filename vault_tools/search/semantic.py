"""How close each passage is to a query in meaning, and how far the model can be believed."""

from typing import NamedTuple

import numpy as np

from vault_tools.search import keywords, topic_scores
from vault_tools.search.analysis import terms_of, whole_terms
from vault_tools.search.corpus import Corpus
from vault_tools.search.keywords import Scores
from vault_tools.search.query import Query
from vault_tools.search.vectors import Vectors
from vault_tools.vault.visibility import View

# A model's turn that is as close as a person's is less likely to be what was asked for.
ASSISTANT_SHARE = 0.7


class Meaning(NamedTuple):
    """`passages` are cosines, scaled down by `coverage`: the share of the query in scripts the model knows.

    `familiarity` is the share of it in words that the model or the vault knows. Any other word is
    embedded from its fragments, and what is close to those is chance.
    `subjects` is, for each entry, how much it shares the query's subjects, which a small model cannot tell.
    """

    passages: Scores
    coverage: float
    familiarity: float
    subjects: Scores


def absent(corpus: Corpus) -> Meaning:
    return Meaning(np.zeros(corpus.passage_count), 0, 0, np.zeros(corpus.entry_count))


def measure(corpus: Corpus, query: Query, vectors: Vectors, view: View) -> Meaning:
    def rarity(word: str) -> float:
        terms = (term for term in terms_of(word) if term in query.terms)
        return max((keywords.rarity(corpus, term) for term in terms), default=0)

    embedder = vectors.embedder
    coverage = embedder.coverage(query.text)
    if not coverage:
        return absent(corpus)
    vector = embedder.embed_query(query.text, lambda word: rarity(word) ** 0.5)
    cosines = np.nan_to_num(vectors.similarities(corpus, view, vector)).astype(np.float64)
    voices = np.where(corpus.of_passages("by_assistant"), ASSISTANT_SHARE, 1.0)
    words = query.text.split()
    known = [w for w in words if embedder.knows(w) or all(len(corpus.holders(t)) for t in whole_terms(w))]
    familiarity = sum(map(rarity, known)) / max(sum(map(rarity, words)), 1e-9)
    return Meaning(cosines * voices * coverage, coverage, familiarity, topic_scores.shared(corpus, query))
