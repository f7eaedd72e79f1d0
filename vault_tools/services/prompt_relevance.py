"""Decides which entries bear so clearly on a prompt that they are worth giving unasked.

A search always has a best hit, and most prompts need none. So the index only nominates, and each nominee
is then judged on a scale that does not depend on the ranking: shared meaning plus shared subjects.
"""

import math
from statistics import median

from vault_tools.core.session import Session
from vault_tools.models.embedder import Embedder
from vault_tools.search import topics
from vault_tools.search.results import Hit
from vault_tools.search.topics import TopicProfile
from vault_tools.vault import layout
from vault_tools.vault.visibility import View

NOMINEES = 20
MOST = 3
THRESHOLD = 0.53
# The score of a middling nominee. A larger vault, or another model, raises it, and the threshold with it.
USUAL_BACKGROUND = 0.2
# Longer texts share words and subjects by chance.
PROMPT_WORDS, ENTRY_WORDS = 10, 35


def clearly_relevant(session: Session, view: View, prompt: str) -> list[Hit]:
    scored = judged(session, view, prompt)
    return [hit for score, hit in scored[:MOST] if score >= THRESHOLD]


def judged(session: Session, view: View, prompt: str) -> list[tuple[float, Hit]]:
    """The nominees with their scores, best first."""
    asked = topics.read(prompt)
    if not asked.words:
        return []
    subjects = asked.main_topics
    widened = [*(word for topic in subjects for word in topics.leading_words(topic)), *asked.words.values()]
    hits = [
        hit
        for hit in session.index.neighbours(view, " ".join(widened), NOMINEES)
        if not _is_overruled(session, view, hit.path)
    ]
    entries = [topics.read(f"{hit.title}\n{hit.text}") for hit in hits]
    meanings = _meanings(session.embedder, asked, entries)
    scores = []
    for meaning, entry in zip(meanings, entries, strict=True):
        likeness = max(meaning, _wording(asked, entry))
        # A subject that is in no list must still get through on a strong likeness.
        scores.append(likeness + max(_subjects(asked, entry), 0.25 * likeness))
    background = max(median(scores + [0.0] * (NOMINEES - len(scores))) - USUAL_BACKGROUND, 0) / 2
    return sorted(
        ((score - background, hit) for score, hit in zip(scores, hits, strict=True)), key=lambda s: -s[0]
    )


def _meanings(embedder: Embedder | None, asked: TopicProfile, entries: list[TopicProfile]) -> list[float]:
    """The cosine of a single word says little. Nothing is sent to a model off this machine."""
    if embedder is None or embedder.remote or not entries:
        return [0.0] * len(entries)
    texts = [" ".join(reading.words.values()) for reading in (asked, *entries)]
    vectors = embedder.embed(texts)
    weight = embedder.coverage(texts[0]) * 0.87 * math.sqrt(min(len(asked.words), 2) / 2)
    return [weight * float(cosine) for cosine in vectors[1:] @ vectors[0]]


def _wording(asked: TopicProfile, entry: TopicProfile) -> float:
    """For names and languages that the model does not know, and for when there is no model."""
    shared = len(asked.words.keys() & entry.words.keys())
    return 0.52 * max(shared - 0.5, 0) / math.sqrt(len(asked.words)) * _brevity(entry, ENTRY_WORDS)


def _subjects(asked: TopicProfile, entry: TopicProfile) -> float:
    both = ((weight, entry.topics.get(topic, 0)) for topic, weight in asked.topics.items())
    shared = math.hypot(*(ours / (ours + 1) * theirs / (theirs + 1) for ours, theirs in both))
    return 1.41 * shared * asked.focus * _brevity(asked, PROMPT_WORDS) * _brevity(entry, ENTRY_WORDS)


def _brevity(reading: TopicProfile, usual: int) -> float:
    return math.sqrt(usual / max(len(reading.words), usual))


def _is_overruled(session: Session, view: View, path: str) -> bool:
    """A project's preference wins over the global one of the same key."""
    from vault_tools.services.loading import load_visible

    key = layout.preference_key(path) if view.slug and path.startswith("global/") else None
    return bool(key and any(load_visible(session, view, [layout.preference_path(view.slug, key)])))
