"""What the library answers with."""

from typing import Literal, NamedTuple

Mode = Literal["hybrid", "keyword", "regex"]


class IndexedFile(NamedTuple):
    """What the index knows of one file."""

    path: str
    revision: str
    title: str
    kind: str
    id: str | None
    tags: tuple[str, ...]
    created: float | None
    pinned: bool
    fingerprints: tuple[str, ...]
    has_check: bool


class Hit(NamedTuple):
    """`check` is the entry's check as it was written. `explanation` is None unless it was asked for."""

    path: str
    section: str | None
    revision: str
    title: str
    kind: str
    score: float
    text: str
    check: str | None
    explanation: str | None = None


class Found(NamedTuple):
    """`warning` says why a search that had a model ran on keywords alone."""

    hits: list[Hit]
    omitted: int
    mode: Mode
    warning: str | None = None
