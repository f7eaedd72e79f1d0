"""The stretch of a text that holds a secret."""

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """Where a secret lies, and what kind it is."""

    start: int
    end: int
    kind: str


def merge_overlapping(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order. Those that overlap become one, with the kind of the first."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
