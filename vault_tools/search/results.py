"""What the index answers with."""

from typing import Literal, NamedTuple

from vault_tools.vault.visibility import Access

Mode = Literal["hybrid", "keyword", "regex"]
# The kinds that a prompt, or a search for guidance, is pointed to.
POINTED_KINDS = ("decision", "conversation")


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
    when: tuple[str, ...]
    imported: bool
    access: Access


class Hit(NamedTuple):
    """An entry that was found, with the text to show."""

    path: str
    section: str | None
    revision: str
    title: str
    kind: str
    score: float
    text: str
    # The entry's check as it was written.
    check: str | None
    # None unless it was asked for.
    explanation: str | None = None


class Neighbour(NamedTuple):
    """One of the entries that are closest to a text."""

    hit: Hit
    # In a small vault even the closest may be about something else.
    is_on_subject: bool


class Found(NamedTuple):
    """The hits of a search, and how many more there were."""

    hits: list[Hit]
    omitted: int
    mode: Mode
    # Why a search that had a model ran on keywords alone.
    warning: str | None = None
    # The kind of a better hit among the kinds that were only compared.
    better_kind: str | None = None
