"""Reads Markdown and Obsidian notes, under their own names so that links between them still work."""

import re
from contextlib import suppress

from vault_tools.exchange.items import Found, Item, Options, damage_error
from vault_tools.exchange.sources import Source, to_text
from vault_tools.text import dates
from vault_tools.vault import limits

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")

# Leaves room for the fields that an import adds, and for UTF-8 being longer than the file's encoding.
_NOTE_BYTES = limits.FILE_BYTES // 2
_DAY_IN_NAME = re.compile(r"(?<!\d)(\d{4})[-_.](\d\d)[-_.](\d\d)(?!\d)")


def recognises(source: Source) -> bool:
    """Return whether the file is Markdown that is small enough to be one note."""
    return source.suffix in SUFFIXES and source.size <= _NOTE_BYTES


def read(source: Source, options: Options) -> Found:
    """Yield the note as it is."""
    yield to_item(source, read_text(source))


def to_item(source: Source, text: str) -> Item:
    """Return the note that has the file's name and this text."""
    return Item(
        area="imports",
        folders=source.folder,
        name=source.stem,
        text=text,
        identity=source.origin,
        origin=source.origin,
        date=date_of(source),
        keeps_name=True,
    )


def read_text(source: Source) -> str:
    """Return the text of a Markdown file, and refuse a blank one."""
    text = to_text(source.read(limits.FILE_BYTES))
    if not text.strip():
        raise damage_error("It is empty.", "Write something in it, or leave it out.")
    return text


def date_of(source: Source) -> float:
    """Return the day in a file's name, as a daily note has it, or else when the file was last changed."""
    days = ["-".join(day) for day in _DAY_IN_NAME.findall(source.stem)]
    return first_date(*days) or source.modified


def first_date(*values: object) -> float | None:
    """Return the first of `values` that is a date beyond doubt."""
    for value in values:
        with suppress(ValueError):
            return dates.parse(str(value))
    return None
