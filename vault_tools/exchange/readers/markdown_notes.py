"""Markdown and Obsidian notes, under their own names so that links between them still work."""

import os
from contextlib import suppress

from vault_tools.exchange.items import Found, Item, Options, damaged
from vault_tools.exchange.sources import Source, text_of
from vault_tools.text import dates
from vault_tools.vault import limits

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")

# Leaves room for the fields that an import adds, and for UTF-8 being longer than the file's encoding.
_NOTE_BYTES = limits.FILE_BYTES // 2


def recognises(source: Source) -> bool:
    return source.suffix in SUFFIXES and source.size <= _NOTE_BYTES


def read(source: Source, options: Options) -> Found:
    name = os.path.splitext(source.name)[0]
    yield item_of(source, name, text(source))


def item_of(source: Source, name: str, text: str) -> Item:
    origin = source.origin
    return Item("imports", source.parts[:-1], name, text, origin, origin, source.modified, keeps_name=True)


def text(source: Source) -> str:
    found = text_of(source.read(limits.FILE_BYTES))
    if not found.strip():
        raise damaged("It is empty.", "Write something in it, or leave it out.")
    return found


def own_date(*typed: object) -> float | None:
    """The first of these that is a date beyond doubt."""
    for value in typed:
        with suppress(ValueError):
            return dates.parse(str(value))
    return None
