"""Search by regular expression, under a time limit."""

import math
import re
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from vault_tools.errors import UsageError, VaultError
from vault_tools.search import excerpts
from vault_tools.search.corpus import Corpus
from vault_tools.search.results import Found
from vault_tools.text.phrases import phrase

# The patterns may take this much processor time, and a little more for each character that they search.
SECONDS = 1.0
SECONDS_PER_CHARACTER = 1e-6
# `regex` reads a negative timeout as none at all.
_SHORTEST_TIMEOUT = 1e-6

# Counted repeats are unrolled when compiled, where no time limit applies.
MOST_REPEATS = 100_000
# Higher, since the estimate for repeated groups counts one of the repeats twice.
MOST_NESTED_REPEATS = 10 * MOST_REPEATS
# A count with more digits than this is too large already.
_COUNT_DIGITS = 9

_QUOTED_CHARS = 200
_HINT = phrase("Correct the pattern, or leave out {--regex} to search for the text as it is.")


class _Match(NamedTuple):
    """An entry that matches, and the passage in which it does."""

    pattern_count: int
    written: float
    path: str
    passage: int


def search(corpus: Corpus, sources: Sequence[str], limit: int, explain: bool) -> Found:
    """Return the entries that match. Those that match more of the patterns come first, then the newer."""
    patterns = [_compile(source) for source in sources]
    matches = sorted(
        _find_matches(corpus, patterns),
        key=lambda match: (-match.pattern_count, -match.written, match.path, match.passage),
    )
    hits = []
    for match in matches[:limit]:
        place = corpus.place(match.passage)
        text = excerpts.current_text(place)
        if text is not None:
            explanation = f"matches {match.pattern_count} of {len(patterns)} patterns" if explain else None
            hits.append(excerpts.make_hit(place, text, float(match.pattern_count), explanation))
    return Found(hits=hits, omitted=len(matches) - len(hits), mode="regex")


def _find_matches(corpus: Corpus, patterns: "list[regex.Pattern[str]]") -> Iterator[_Match]:
    seconds_left = SECONDS
    for entry, path, passages in _read_entries(corpus):
        text = "".join(passages)
        seconds_left = min(seconds_left, SECONDS) + len(text) * SECONDS_PER_CHARACTER
        began = time.process_time()
        found = [_first_match(pattern, text, seconds_left) for pattern in patterns]
        seconds_left -= time.process_time() - began
        offsets = [offset for offset in found if offset is not None]
        if offsets:
            boundaries = np.cumsum([len(passage) for passage in passages[:-1]])
            yield _Match(
                pattern_count=len(offsets),
                written=corpus.written[entry],
                path=path,
                passage=corpus.passages_in(entry).start + int(boundaries.searchsorted(offsets[0], "right")),
            )


def _read_entries(corpus: Corpus) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the number, the path and the passages' texts of each entry whose file is as it was indexed."""
    path = None
    text = None
    for entry in range(corpus.entry_count):
        span = corpus.passages_in(entry)
        place = corpus.place(span.start)
        if place.path != path:
            path = place.path
            text = excerpts.current_text(place)
        if text is None:
            continue
        rows = range(place.passage, place.passage + span.stop - span.start)
        spans = map(place.segment.span, rows)
        yield entry, place.path, [text[start:end].replace("\r\n", "\n") for start, end in spans]


def _compile(source: str) -> "regex.Pattern[str]":
    quoted = repr(source[:_QUOTED_CHARS])
    if _repeats_too_often(source):
        raise UsageError(f"The pattern {quoted} repeats too many times.", _HINT)
    try:
        return regex.compile(source, regex.IGNORECASE | regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise UsageError(f"{quoted} is not a regular expression: {error}.", _HINT) from error


def _repeats_too_often(source: str) -> bool:
    largest = max(_repeat_counts(r"\{(\d+)", source), default=1)
    group_repeats = _repeat_counts(r"\)\s*\{(\d+)", source)
    if group_repeats:
        return math.prod(group_repeats) * largest > MOST_NESTED_REPEATS
    return largest > MOST_REPEATS


def _repeat_counts(repeat: str, source: str) -> list[int]:
    return [max(1, int(count[:_COUNT_DIGITS])) for count in re.findall(repeat, source)]


def _first_match(pattern: "regex.Pattern[str]", text: str, seconds: float) -> int | None:
    """Return the offset of the pattern's first match, or None."""
    try:
        found = pattern.search(text, timeout=max(seconds, _SHORTEST_TIMEOUT))
    except (TimeoutError, MemoryError) as error:
        raise VaultError(
            "too_large",
            f"The pattern {pattern.pattern[:_QUOTED_CHARS]!r} takes too long to match.",
            "Avoid a repeat inside a repeat, such as (a+)+, or search by keywords.",
        ) from error
    return found.start() if found else None
