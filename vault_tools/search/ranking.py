"""Adds up keywords, meaning and time, and decides which entries are hits at all.

Each signal has a scale of its own that does not depend on the other entries' scores. So a score means much
the same in any vault, and a query that nothing answers has no winner.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.search import keywords
from vault_tools.search.corpus import Corpus
from vault_tools.search.keywords import Scores
from vault_tools.search.query import Query
from vault_tools.search.semantic import Meaning
from vault_tools.text.periods import DAY, Period
from vault_tools.vault import layout

MEANING_WEIGHT = 1.5
# What an entry is about comes up more than once in it, so its second closest passage counts too.
SECOND_SHARE = 0.25
# Sharing a subject wholly is worth this much of a cosine.
SUBJECT_SHARE = 0.5
TIME_WEIGHT = 0.5
# A lesson or a fact was kept because it matters, and has far fewer words than a note to match by chance.
KEPT_KINDS, KEPT_WEIGHT = ("lesson", "fact", "preference", "procedure"), 0.2
# Things are written down when they happen or some days after, and seldom before.
HALF_LIFE_BEFORE, HALF_LIFE_AFTER = DAY, 5 * DAY
# The cosine that an unrelated passage seldom passes. The more there are, the closer the closest is by chance.
CHANCE, CHANCE_GROWTH = 0.15, 0.023
# Beside a clear hit, weaker ones are shown down to these shares of its score and of that cosine.
SHARE_OF_BEST, SHARE_OF_CHANCE = 0.3, 0.5
# One shared word is often a coincidence. Each further one, or the right date, adds this to the cosine.
CLUE = 0.12
LEVEL_DIGITS = 3


class Ranked(NamedTuple):
    """`matched` counts the keywords that the entry holds, which outranks `score`."""

    passage: int
    matched: int
    score: float
    explanation: str


class Ranking:
    def __init__(self, corpus: Corpus, query: Query, meaning: Meaning) -> None:
        self._corpus, self._query, self._meaning = corpus, query, meaning
        self._words = keywords.score(corpus, query.terms)
        self._signals = {
            "words in the entry": self._words.entries,
            "words in its best passage": corpus.best(self._words.passages),
            "meaning": MEANING_WEIGHT * _in_meaning(corpus, meaning),
            "subject": MEANING_WEIGHT * SUBJECT_SHARE * meaning.subjects,
        }
        if query.period:
            self._signals[f"date near {query.period.words!r}"] = TIME_WEIGHT * _nearness(corpus, query.period)
        self._evidence: Scores = np.sum(list(self._signals.values()), axis=0)
        is_kept = np.array([kind in KEPT_KINDS for kind in layout.KINDS])
        self._signals["kind"] = KEPT_WEIGHT * is_kept[corpus.of_entries("kind")]
        self._scores = self._evidence + self._signals["kind"]
        self._closeness: Scores = corpus.best(meaning.passages) * meaning.familiarity**0.5
        self._closeness += SUBJECT_SHARE * meaning.subjects
        self._chance = CHANCE + CHANCE_GROWTH * math.log(corpus.passage_count + 2)
        self._matched = np.zeros(corpus.entry_count, np.intp)
        for keyword in query.keywords:
            self._matched += keywords.count_held(corpus, keyword, {}) == len(keyword)

    def relevant(self) -> NDArray[np.bool_]:
        """The entries worth showing: none, unless one of them is clearly on the topic."""
        corpus, query, meaning = self._corpus, self._query, self._meaning
        held = keywords.count_held(corpus, query.words, query.parts)
        in_period = _nearness(corpus, query.period) == 1 if query.period else np.zeros(len(held), bool)
        clues = (held + in_period - 1).clip(0, 2)
        # Words alone must cover over half of the query, or a quarter where the model cannot help.
        enough_words = held / len(query.words) > 0.24 + 0.26 * meaning.coverage
        clear: NDArray[np.bool_] = enough_words | (self._closeness + CLUE * clues > self._chance)
        for keyword in query.keywords:
            clear |= keywords.count_held(corpus, keyword, query.parts) == len(keyword)
        if query.is_only_time:
            clear |= in_period
        elif len(query.keywords) <= 1 and clear.any():
            clear |= self.plausible() & (self._evidence >= SHARE_OF_BEST * self._evidence.max())
        return clear

    def plausible(self) -> NDArray[np.bool_]:
        """The entries that share a word with the query, or are somewhat close to it in meaning."""
        return (self._words.entries > 0) | (self._closeness > SHARE_OF_CHANCE * self._chance)

    def related(self) -> NDArray[np.bool_]:
        """The entries that have anything at all in common with the query."""
        return self._evidence > 0

    def best(self, among: NDArray[np.bool_], limit: int) -> list[Ranked]:
        """By keywords matched, then by score; of two that are level, the newer."""
        entries = np.flatnonzero(among)
        keys = (self._corpus.written, self._scores.round(LEVEL_DIGITS), self._matched)
        order = entries[np.lexsort([-key[entries] for key in keys])]
        return [self._ranked(entry) for entry in order[:limit].tolist()]

    def _ranked(self, entry: int) -> Ranked:
        span = self._corpus.passages_in(entry)
        within = self._words.passages[span] + MEANING_WEIGHT * self._meaning.passages[span]
        found = []
        for term in self._query.terms:
            rows = self._corpus.postings(term)[0]
            low, high = rows.searchsorted(np.array([span.start, span.stop], rows.dtype))
            if low < high:
                found.append(term)
                # The passage to show is the one that holds the words, not one that borrows them.
                within[rows[low:high] - span.start] += keywords.rarity(self._corpus, term) / len(
                    self._query.terms
                )
        score, matched = float(self._scores[entry]), int(self._matched[entry])
        reasons = [f"{matched} of {len(self._query.keywords)} keywords"] if self._query.keywords else []
        shares = " + ".join(f"{name} {values[entry]:.2f}" for name, values in self._signals.items())
        reasons += [f"score {score:.2f} = {shares}", f"terms found: {', '.join(found[:20]) or 'none'}"]
        return Ranked(span.start + int(within.argmax()), matched, score, "; ".join(reasons))


def _in_meaning(corpus: Corpus, meaning: Meaning) -> Scores:
    """The cosines of an entry's two closest passages, less what having many passages adds by chance."""
    cosines = meaning.passages
    first: Scores = corpus.best(cosines)
    if corpus.entry_count == corpus.passage_count:
        return first
    second = corpus.best(np.where(cosines < first[corpus.entry_of], cosines, -np.inf))
    luck = CHANCE_GROWTH * meaning.coverage * np.log(np.bincount(corpus.entry_of))
    return first - SECOND_SHARE * np.where(np.isfinite(second), first - second, 0) - luck


def _nearness(corpus: Corpus, period: Period) -> Scores:
    """1 for an entry written in the period, and falling towards 0 on either side."""
    early = np.maximum(period.start - corpus.written, 0) / HALF_LIFE_BEFORE
    late = np.maximum(corpus.written + 1 - period.end, 0) / HALF_LIFE_AFTER
    return 0.5 ** np.minimum(early + late, 100)
