"""How much each entry is about the subjects that a query touches, in other words than its own."""

from functools import cache, reduce

import numpy as np

from vault_tools.search import topics
from vault_tools.search.analysis import whole_terms
from vault_tools.search.corpus import Corpus
from vault_tools.search.keywords import Scores
from vault_tools.search.query import Query

# An entry of more terms than a lesson has touches subjects in passing.
LESSON_TERMS = 50


def shared(corpus: Corpus, query: Query) -> Scores:
    """Return how much each entry is about the query's subjects, from 0 to about 1.

    Each further word of a subject, on either side, adds less.
    """
    asked = topics.read(query.text)
    squares = np.zeros(corpus.entry_count)
    if not asked.topics:
        return squares
    for topic in asked.main_topics:
        held = np.zeros(corpus.entry_count)
        for terms, weight in _phrases(topic).items():
            # A word in common counts as a keyword already, and may mean two things, as "key" does.
            if not set(terms).issubset(query.terms):
                held[reduce(np.intersect1d, map(corpus.holders, terms))] += weight
        squares += (asked.topics[topic] / (asked.topics[topic] + 1) * held / (held + 1)) ** 2
    lengths = np.bincount(corpus.entry_of, corpus.passage_column("length")).clip(LESSON_TERMS)
    scores: Scores = asked.focus * np.sqrt(squares * LESSON_TERMS / lengths)
    return scores


@cache
def _phrases(topic: int) -> dict[tuple[str, ...], float]:
    return {tuple(whole_terms(phrase)): weight for phrase, weight in topics.phrases(topic).items()}
