"""Decides which entries bear so clearly on a prompt that they are worth bringing up unasked.

A search always has a best hit, and most prompts need none. So the index's two signals, words and meaning,
are put on a scale that is the same for every vault and model, and held against a threshold.
"""

import math
from typing import NamedTuple

import numpy as np

from vault_tools.search import keywords, semantic
from vault_tools.search.analysis import alias_term
from vault_tools.search.corpus import Corpus
from vault_tools.search.keywords import Scores
from vault_tools.search.prompts import Prompt, Question
from vault_tools.search.semantic import Meaning

MOST_CHOSEN = 3

# Meaning has a weight of 1. Words take its place as far as the model cannot read the question.
WORDS_BESIDE_MEANING = 0.25
WORDS_ALONE = 0.7
# Shared words are counted by rarity, with 1 for a word of a single entry. So much is shared by chance.
CHANCE_SHARED_WORDS = 0.5
# What an error's name adds to the few entries that hold it. That is enough by itself.
ERROR_NAME_WEIGHT = 0.35
MOST_ERROR_HOLDERS = 3

# The more a vault has on a prompt's general subject, the further an entry has to stand out. The entry
# at this rank shows how much that is, and a share of what it has above the usual is taken from all.
BACKGROUND_RANK = 6
USUAL_BACKGROUND = 0.1
BACKGROUND_SHARE = 0.5


class Threshold(NamedTuple):
    """What an entry must reach to be chosen: a score, and a share of the best entry's score."""

    score: float
    share_of_best: float


LESSON_THRESHOLD = Threshold(score=0.33, share_of_best=0.8)
# A pointer costs only a line, and the chat that reports a fault often outscores the one that settles it.
POINTER_THRESHOLD = Threshold(score=0.3, share_of_best=0)


def choose(corpus: Corpus, prompt: Prompt, meanings: list[Meaning], threshold: Threshold) -> dict[int, float]:
    """Return the best passage and the score of the few entries that bear on the prompt, best first.

    `meanings` has one item for each question.
    """
    scores = np.zeros(corpus.passage_count)
    for question, meaning in zip(prompt.questions, meanings, strict=True):
        corpus.match_word_forms(question.text)
        scores = np.maximum(scores, _score_question(corpus, question, meaning))
    scores += ERROR_NAME_WEIGHT * _holds_rare_error(corpus, prompt.error_names)

    entry_scores = corpus.max_per_entry(scores)
    needed = max(threshold.score, threshold.share_of_best * entry_scores.max())
    chosen = {}
    for entry in np.argsort(-entry_scores, kind="stable")[:MOST_CHOSEN].tolist():
        if entry_scores[entry] >= needed:
            span = corpus.passages_in(entry)
            chosen[span.start + int(scores[span].argmax())] = float(entry_scores[entry])
    return chosen


def _score_question(corpus: Corpus, question: Question, meaning: Meaning) -> Scores:
    """Return each passage's score for one question, less the background."""
    trust = meaning.coverage * meaning.is_embedded
    words_weight = trust * WORDS_BESIDE_MEANING + (1 - trust) * WORDS_ALONE
    cosines = meaning.passages - semantic.chance_gain(corpus, meaning)[corpus.entry_of]
    scores: Scores = cosines + words_weight * _shared_words(corpus, question.words)
    if corpus.entry_count < BACKGROUND_RANK:
        return scores
    background = np.partition(corpus.max_per_entry(scores), -BACKGROUND_RANK)[-BACKGROUND_RANK]
    return scores - BACKGROUND_SHARE * max(float(background) - USUAL_BACKGROUND, 0)


def _shared_words(corpus: Corpus, words: tuple[str, ...]) -> Scores:
    """Return how many rare words each passage shares, discounted for a long question.

    A word of an alias is as rare as it is among aliases, however many texts hold it.
    """
    rarest = keywords.rarity_among(corpus.entry_count, 1)
    shared = np.zeros(corpus.passage_count)
    for word in words:
        rarities = np.zeros(corpus.passage_count)
        for term in (word, alias_term(word)):
            rarities[corpus.postings(term).passages] = keywords.rarity(corpus, term) / rarest
        shared += rarities
    beyond_chance: Scores = (shared - CHANCE_SHARED_WORDS).clip(min=0)
    return beyond_chance / math.sqrt(len(words))


def _holds_rare_error(corpus: Corpus, error_names: list[str]) -> Scores:
    """Return 1 for each passage that names one of these errors, if few entries do."""
    holds = np.zeros(corpus.passage_count)
    for name in error_names:
        if len(corpus.holders(name)) <= MOST_ERROR_HOLDERS:
            holds[corpus.postings(name).passages] = 1
    return holds
