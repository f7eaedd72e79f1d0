"""Decides which entries bear so clearly on a prompt that they are worth giving unasked.

A search always has a best hit, and most prompts need none. So the index only nominates, and each nominee
is then scored on a scale that does not depend on the ranking: shared meaning plus shared subjects.
"""

import math
from statistics import median

from vault_tools.models.embedder import Embedder
from vault_tools.search import topics
from vault_tools.search.results import Hit
from vault_tools.search.topics import TopicProfile

NOMINEES = 20
MOST_GIVEN = 3
THRESHOLD = 0.53

# The weights of the three signals. They were fitted together with the threshold.
MEANING_WEIGHT = 0.87
WORDING_WEIGHT = 0.52
SUBJECT_WEIGHT = 1.41
# A subject that is in no list must still get through on a strong likeness, so this share of it stands in.
UNLISTED_SUBJECT_SHARE = 0.25
# The cosine of a single word says little. From this many words on it counts in full.
WORDS_FOR_FULL_MEANING = 2
# This much of a word may be shared by coincidence.
CHANCE_SHARED_WORDS = 0.5
# The score of a middling nominee. A larger vault, or another model, raises it, and the threshold with it.
USUAL_BACKGROUND = 0.2
BACKGROUND_WEIGHT = 0.5
# Texts with more words than these share words and subjects by chance.
PROMPT_WORDS = 10
ENTRY_WORDS = 35


def nominating_query(prompt: str) -> str | None:
    """Return the prompt's words and its subjects' leading words. None if the prompt says nothing."""
    asked = topics.read(prompt)
    if not asked.words:
        return None
    subject_words = [word for topic in asked.main_topics for word in topics.leading_words(topic)]
    return " ".join([*subject_words, *asked.words.values()])


def select(prompt: str, nominees: list[Hit], embedder: Embedder | None) -> list[Hit]:
    """Return the few nominees that clearly bear on the prompt, best first."""
    scored = list(zip(score(prompt, nominees, embedder), nominees, strict=True))
    scored.sort(key=lambda pair: -pair[0])
    return [hit for value, hit in scored[:MOST_GIVEN] if value >= THRESHOLD]


def score(prompt: str, nominees: list[Hit], embedder: Embedder | None) -> list[float]:
    """Return the score of each nominee, on the scale of `THRESHOLD`."""
    asked = topics.read(prompt)
    entries = [topics.read(f"{hit.title}\n{hit.text}") for hit in nominees]
    scores = []
    for entry, meaning in zip(entries, _shared_meanings(embedder, asked, entries), strict=True):
        likeness = max(meaning, _shared_wording(asked, entry))
        scores.append(likeness + max(_shared_subjects(asked, entry), UNLISTED_SUBJECT_SHARE * likeness))
    middling = median(scores + [0.0] * (NOMINEES - len(scores)))
    background = BACKGROUND_WEIGHT * max(middling - USUAL_BACKGROUND, 0)
    return [value - background for value in scores]


def _shared_meanings(
    embedder: Embedder | None, asked: TopicProfile, entries: list[TopicProfile]
) -> list[float]:
    """Return each entry's weighted cosine with the prompt. Nothing is sent to a model off this machine."""
    if embedder is None or embedder.remote or not entries:
        return [0.0] * len(entries)
    prompt_text = " ".join(asked.words.values())
    entry_texts = [" ".join(entry.words.values()) for entry in entries]
    vectors = embedder.embed([prompt_text, *entry_texts])
    fullness = min(len(asked.words), WORDS_FOR_FULL_MEANING) / WORDS_FOR_FULL_MEANING
    weight = embedder.coverage(prompt_text) * MEANING_WEIGHT * math.sqrt(fullness)
    return [weight * float(cosine) for cosine in vectors[1:] @ vectors[0]]


def _shared_wording(asked: TopicProfile, entry: TopicProfile) -> float:
    """Score the words in common. This serves names and languages that the model lacks, or no model."""
    shared = len(asked.words.keys() & entry.words.keys())
    beyond_chance = max(shared - CHANCE_SHARED_WORDS, 0)
    return WORDING_WEIGHT * beyond_chance / math.sqrt(len(asked.words)) * _brevity(entry, ENTRY_WORDS)


def _shared_subjects(asked: TopicProfile, entry: TopicProfile) -> float:
    """Score the subjects in common. Each further word of a subject, on either side, adds less."""
    overlaps = []
    for topic, in_prompt in asked.topics.items():
        in_entry = entry.topics.get(topic, 0)
        overlaps.append(in_prompt / (in_prompt + 1) * in_entry / (in_entry + 1))
    shared = SUBJECT_WEIGHT * math.hypot(*overlaps) * asked.focus
    return shared * _brevity(asked, PROMPT_WORDS) * _brevity(entry, ENTRY_WORDS)


def _brevity(profile: TopicProfile, usual_words: int) -> float:
    """Return 1 for a text of up to the usual length, and less for a longer one."""
    return math.sqrt(usual_words / max(len(profile.words), usual_words))
