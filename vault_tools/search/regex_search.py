"""Search by regular expression, under a time limit."""

import math
import re
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex

from vault_tools.errors import UsageError, VaultError
from vault_tools.search import excerpts
from vault_tools.search.corpus import Corpus
from vault_tools.search.results import Found

SECONDS = 1.0
SECONDS_PER_CHARACTER = 1e-6
MOST_REPEATS = 100_000


def search(root: Path, corpus: Corpus, sources: Sequence[str], limit: int, explain: bool) -> Found:
    """Entries that match more of the patterns come first, then the newer."""
    patterns = [_compile(source) for source in sources]
    budget = SECONDS
    matches = []
    path, text = None, None
    for entry in range(corpus.entry_count):
        span = corpus.passages_in(entry)
        place = corpus.place(span.start)
        if place.path != path:
            path, text = place.path, excerpts.current_text(root, place)
        if text is None:
            continue
        rows = slice(place.passage, place.passage + span.stop - span.start)
        starts, ends = (place.segment.arrays[f"passage_{column}"][rows] for column in ("start", "end"))
        pieces = [text[start:end].replace("\r\n", "\n") for start, end in zip(starts, ends, strict=True)]
        body, began = "".join(pieces), time.process_time()
        budget = min(budget, SECONDS) + len(body) * SECONDS_PER_CHARACTER
        offsets = [at for pattern in patterns if (at := _first_match(pattern, body, budget)) is not None]
        budget -= time.process_time() - began
        if offsets:
            passage = int(np.cumsum([len(piece) for piece in pieces[:-1]]).searchsorted(offsets[0], "right"))
            matches.append((-len(offsets), -corpus.written[entry], path, span.start + passage))
    hits = []
    for count, _, _, passage in sorted(matches)[:limit]:
        place = corpus.place(passage)
        if (text := excerpts.current_text(root, place)) is not None:
            explanation = f"matches {-count} of {len(patterns)} patterns" if explain else None
            hits.append(excerpts.hit_at(place, text, float(-count), explanation))
    return Found(hits, len(matches) - len(hits), "regex")


def _compile(source: str) -> "regex.Pattern[str]":
    hint = "Correct the pattern, or leave out --regex to search for the text as it is."
    # Nested counted repeats are unrolled when compiled, where no time limit applies.
    repeats = [max(1, int(count[:9])) for count in re.findall(r"\{(\d+)", source)]
    nested = [max(1, int(count[:9])) for count in re.findall(r"\)\s*\{(\d+)", source)]
    if math.prod(nested) * max(repeats, default=1) > MOST_REPEATS * (10 if nested else 1):
        raise UsageError(f"The pattern {source[:200]!r} repeats too many times.", hint)
    try:
        return regex.compile(source, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise UsageError(f"{source[:200]!r} is not a regular expression: {error}.", hint) from error


def _first_match(pattern: "regex.Pattern[str]", text: str, seconds: float) -> int | None:
    try:
        found = pattern.search(text, timeout=max(seconds, 1e-6))
    except (TimeoutError, MemoryError) as error:
        raise VaultError(
            "too_large",
            f"The pattern {pattern.pattern[:200]!r} takes too long to match.",
            "Avoid a repeat inside a repeat, such as (a+)+, or search by keywords.",
        ) from error
    return found.start() if found else None
