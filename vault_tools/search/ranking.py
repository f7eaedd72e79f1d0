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
from vault_tools.search.semantic import CHANCE_GROWTH, Meaning, chance_gain
from vault_tools.text.dates import DAY
from vault_tools.text.periods import Period
from vault_tools.vault import layout

# What makes up a score. Each of the two keyword signals has a weight of 1.

MEANING_WEIGHT = 1.5
# What an entry is about comes up more than once in it, so its second closest passage counts too.
SECOND_SHARE = 0.25
TIME_WEIGHT = 0.5
# Things are written down when they happen or some days after, and seldom before.
HALF_LIFE_BEFORE = DAY
HALF_LIFE_AFTER = 5 * DAY
# Keeps the score of a distant date from underflowing.
MOST_HALF_LIVES = 100
# A lesson or a fact was kept because it matters, and has far fewer words than a note to match by chance.
KEPT_KINDS = ("lesson", "fact", "preference", "procedure")
KEPT_WEIGHT = 0.2
# Scores that agree to this many digits are level, and the newer entry comes first.
LEVEL_DIGITS = 3

# What makes an entry a hit.

# The cosine that an unrelated passage seldom passes. The more there are, the closer the closest is by chance.
CHANCE = 0.15
# A cosine is believed by this power of the share of the query's words that are known.
FAMILIARITY_POWER = 0.5
# One shared word is often a coincidence. Each further one, or the right date, adds this to the cosine.
CLUE = 0.12
MOST_CLUES = 2
# Words alone must cover a quarter of the query where the model cannot help, and over half where it can.
WORD_SHARE = 0.24
WORD_SHARE_ADDED_BY_MODEL = 0.26
# Beside a clear hit, weaker ones are shown down to these shares of its score and of the chance cosine.
SHARE_OF_BEST = 0.2
SHARE_OF_CHANCE = 0.5
# Any two rules of software are closer than chance, so two on one subject need twice that cosine.
SAME_SUBJECT = 2 * CHANCE

MOST_TERMS_EXPLAINED = 20


class Ranked(NamedTuple):
    """An entry's place in the ranking."""

    # The passage to show.
    passage: int
    # How many of the keywords the entry holds, which outranks `score`.
    matched: int
    score: float
    # The part of the score that needs no model.
    keyword_score: float
    explanation: str


class Ranking:
    """The scores of all entries of a corpus for one query."""

    def __init__(self, corpus: Corpus, query: Query, meaning: Meaning) -> None:
        self._corpus = corpus
        self._query = query
        self._meaning = meaning
        corpus.match_word_forms(query.text)
        self._words = keywords.score(corpus, query.terms)

        # The signals go by the names that an explanation shows.
        self._signals = self._match_signals()
        self._evidence: Scores = np.sum(list(self._signals.values()), axis=0)
        self._signals["kind"] = _kind_bonus(corpus)
        self._scores = self._evidence + self._signals["kind"]

        self._closeness: Scores = (
            corpus.max_per_entry(meaning.passages) * meaning.familiarity**FAMILIARITY_POWER
        )
        self._chance = CHANCE + CHANCE_GROWTH * math.log(corpus.passage_count + 2)

        self._matched = np.zeros(corpus.entry_count, np.intp)
        for keyword in query.keywords:
            self._matched += keywords.holds_all(corpus, keyword, {})

    def relevant(self) -> NDArray[np.bool_]:
        """Return which entries are worth showing: none, unless one of them is clearly on the topic."""
        in_period = self._in_period()
        is_clear = self._clearly_on_topic(in_period)
        if self._query.is_only_time:
            return is_clear | in_period
        if len(self._query.keywords) > 1 or not is_clear.any():
            return is_clear
        is_near_best = self._evidence >= SHARE_OF_BEST * self._evidence.max()
        is_relevant: NDArray[np.bool_] = is_clear | (self.plausible() & is_near_best)
        return is_relevant

    def plausible(self) -> NDArray[np.bool_]:
        """Return which entries share a word with the query, or are somewhat close to it in meaning."""
        return (self._words.entries > 0) | (self._closeness > SHARE_OF_CHANCE * self._chance)

    def related(self) -> NDArray[np.bool_]:
        """Return which entries have anything at all in common with the query."""
        return self._evidence > 0

    def on_subject(self) -> NDArray[np.bool_]:
        """Return which entries are far closer in meaning than chance, as far as the model can tell."""
        return self._closeness >= SAME_SUBJECT * self._meaning.coverage

    def best(self, among: NDArray[np.bool_], limit: int) -> list[Ranked]:
        """Return the first entries by keywords matched, then by score, then by being newer."""
        entries = np.flatnonzero(among)
        # `lexsort` sorts by its last key first.
        keys = (self._corpus.written, self._scores.round(LEVEL_DIGITS), self._matched)
        order = entries[np.lexsort([-key[entries] for key in keys])]
        return [self._describe(entry) for entry in order[:limit].tolist()]

    def _match_signals(self) -> dict[str, Scores]:
        """Return the weighted signals that depend on the query."""
        signals = {
            "words in the entry": self._words.entries,
            "words in its best passage": self._corpus.max_per_entry(self._words.passages),
            "meaning": MEANING_WEIGHT * _entry_cosines(self._corpus, self._meaning),
        }
        if period := self._query.period:
            signals[f"date near {period.words!r}"] = TIME_WEIGHT * _nearness(self._corpus, period)
        return signals

    def _in_period(self) -> NDArray[np.bool_]:
        if self._query.period is None:
            return np.zeros(self._corpus.entry_count, bool)
        in_period: NDArray[np.bool_] = _nearness(self._corpus, self._query.period) == 1
        return in_period

    def _clearly_on_topic(self, in_period: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return which entries hold enough words or a whole keyword, or are closer in meaning than chance."""
        query = self._query
        words_held = keywords.count_held(self._corpus, query.words, query.parts)
        share_needed = WORD_SHARE + WORD_SHARE_ADDED_BY_MODEL * self._meaning.coverage
        is_clear: NDArray[np.bool_] = words_held / len(query.words) > share_needed
        clues = (words_held + in_period - 1).clip(0, MOST_CLUES)
        is_clear |= self._closeness + CLUE * clues > self._chance
        for keyword in query.keywords:
            is_clear |= keywords.holds_all(self._corpus, keyword, query.parts)
        return is_clear

    def _describe(self, entry: int) -> Ranked:
        """Return an entry's rank, with its best passage and the reasons."""
        span = self._corpus.passages_in(entry)
        passage_scores = self._words.passages[span] + MEANING_WEIGHT * self._meaning.passages[span]
        terms_found = []
        for term in self._query.terms:
            holding = self._passages_holding(term, span)
            if len(holding):
                terms_found.append(term)
                # The passage to show is the one that holds the words, not one that borrows them.
                bonus = keywords.rarity(self._corpus, term) / len(self._query.terms)
                passage_scores[holding - span.start] += bonus
        return Ranked(
            passage=span.start + int(passage_scores.argmax()),
            matched=int(self._matched[entry]),
            score=float(self._scores[entry]),
            keyword_score=float(self._scores[entry] - self._signals["meaning"][entry]),
            explanation=self._explain(entry, terms_found),
        )

    def _passages_holding(self, term: str, span: slice) -> NDArray[np.int32]:
        passages = self._corpus.postings(term).passages
        # Bounds of another type would make numpy convert the whole array.
        low, high = passages.searchsorted(np.array([span.start, span.stop], passages.dtype))
        return passages[low:high]

    def _explain(self, entry: int, terms_found: list[str]) -> str:
        reasons = []
        if self._query.keywords:
            reasons.append(f"{self._matched[entry]} of {len(self._query.keywords)} keywords")
        addends = " + ".join(f"{name} {values[entry]:.2f}" for name, values in self._signals.items())
        reasons.append(f"score {self._scores[entry]:.2f} = {addends}")
        reasons.append(f"terms found: {', '.join(terms_found[:MOST_TERMS_EXPLAINED]) or 'none'}")
        return "; ".join(reasons)


def _kind_bonus(corpus: Corpus) -> Scores:
    is_kept = np.array([kind in KEPT_KINDS for kind in layout.KINDS])
    return np.where(is_kept[corpus.entry_column("kind")], KEPT_WEIGHT, 0.0)


def _entry_cosines(corpus: Corpus, meaning: Meaning) -> Scores:
    """Return a blend of each entry's two closest passages, less what having many passages adds by chance."""
    cosines = meaning.passages
    first: Scores = corpus.max_per_entry(cosines)
    if corpus.has_one_passage_per_entry:
        return first
    second = corpus.max_per_entry(np.where(cosines < first[corpus.entry_of], cosines, -np.inf))
    gap = np.where(np.isfinite(second), first - second, 0)
    return first - SECOND_SHARE * gap - chance_gain(corpus, meaning)


def _nearness(corpus: Corpus, period: Period) -> Scores:
    """Return 1 for each entry written in the period, falling towards 0 on either side."""
    half_lives_early = np.maximum(period.start - corpus.written, 0) / HALF_LIFE_BEFORE
    # A period's last second is the one before its `end`.
    half_lives_late = np.maximum(corpus.written + 1 - period.end, 0) / HALF_LIFE_AFTER
    return 0.5 ** np.minimum(half_lives_early + half_lives_late, MOST_HALF_LIVES)
