"""An immutable piece of the index: some files of one folder, with their entries, passages and terms."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vault_tools.search import array_file
from vault_tools.search.results import IndexedFile
from vault_tools.vault import layout
from vault_tools.vault.visibility import Access

if TYPE_CHECKING:
    from vault_tools.search.postings import Reader
    from vault_tools.vault.format.documents import Document

WITHHELD = Access("restricted")


class Source(NamedTuple):
    """A file as it was read. With no document it is withheld or not text, and only its name is kept.

    `unsettled` marks one that changed so recently that another edit might leave the same `stamp`.
    """

    path: str
    stamp: int
    size: int
    modified: float
    unsettled: bool
    document: "Document | None"


class SectionRecord(NamedTuple):
    name: str | None
    title: str
    kind: str
    check: str | None
    start: int
    end: int


class Segment:
    """Arrays named `file_*`, `entry_*` and `passage_*` have one item for each of those, in that order."""

    def __init__(self, path: Path, arrays: array_file.Arrays) -> None:
        self.path = path
        self.arrays = arrays
        self.paths: list[str] = json.loads(arrays["paths"].tobytes())
        self.standings = [Access(*access) for access in json.loads(arrays["standings"].tobytes())]
        self.stored = True
        # The text of each passage, from when it was indexed until it is embedded.
        self.texts: list[str] | None = None
        self.vectors: array_file.Arrays | None = None

    @cached_property
    def postings(self) -> "Reader":
        from vault_tools.search.postings import Reader

        return Reader(self.arrays["terms"].tobytes(), self.arrays["postings"].tobytes())

    def card(self, file: int) -> IndexedFile:
        revision, title, kind, id, tags, created, pinned, fingerprints, checked = self._record("cards", file)
        return IndexedFile(
            self.paths[file],
            revision,
            title,
            kind,
            id,
            tuple(tags),
            created,
            pinned,
            tuple(fingerprints),
            checked,
        )

    def sections(self, file: int) -> list[SectionRecord]:
        return [SectionRecord(*section) for section in self._record("sections", file)]

    def files_naming(self, value: str) -> Iterator[int]:
        """The files whose card may have `value` as one of its fields."""
        for found in re.finditer(re.escape(json.dumps(value).encode()), self.arrays["cards"].tobytes()):
            yield int(self.arrays["cards_start"].searchsorted(found.start(), "right")) - 1

    def _record(self, table: str, file: int) -> Any:
        start, end = self.arrays[f"{table}_start"][file : file + 2]
        return json.loads(self.arrays[table][start:end].tobytes())


def build(path: Path, sources: Sequence[Source]) -> Segment:
    from vault_tools.search import postings
    from vault_tools.search.analysis import count_terms
    from vault_tools.search.passages import passages_of

    entries: list[tuple[int, int]] = []
    rows, counts, texts = [], [], []
    for file, source in enumerate(sources):
        first_entry = len(entries)
        for passage in passages_of(source.document) if source.document else ():
            if source.document and first_entry + passage.entry == len(entries):
                entries.append((file, layout.KINDS.index(source.document.sections[passage.section].kind)))
            texts.append(passage.text)
            counts.append(count_terms(passage.text))
            length = counts[-1].total()
            rows.append(
                (len(entries) - 1, passage.section, passage.start, passage.end, passage.by_assistant, length)
            )
    terms, lists = postings.write(counts)
    arrays = {
        **_files(sources),
        **_columns("entry", ("file", "kind"), entries),
        **_columns("passage", ("entry", "section", "start", "end", "by_assistant", "length"), rows),
        "terms": array_file.from_bytes(terms),
        "postings": array_file.from_bytes(lists),
    }
    segment = Segment(path, arrays)
    segment.stored, segment.texts = array_file.save(path, arrays), texts
    return segment


def _files(sources: Sequence[Source]) -> array_file.Arrays:
    documents = [source.document for source in sources]
    standings = [document.access if document else WITHHELD for document in documents]
    numbers = {access: number for number, access in enumerate(dict.fromkeys(standings))}
    sections = [
        [(s.name, s.title, s.kind, s.check, s.start, s.end) for s in document.sections] if document else []
        for document in documents
    ]
    return {
        "paths": array_file.from_bytes(json.dumps([source.path for source in sources]).encode()),
        "standings": array_file.from_bytes(json.dumps(list(numbers)).encode()),
        "file_standing": np.array([numbers[access] for access in standings], np.int32),
        "file_stamp": np.array([source.stamp for source in sources], np.int64),
        "file_size": np.array([source.size for source in sources], np.int64),
        "file_unsettled": np.array([source.unsettled for source in sources], bool),
        "file_modified": np.array([source.modified for source in sources], np.float64),
        "file_date": np.array(
            [_date(document) if document else math.nan for document in documents], np.float64
        ),
        "file_is_preference": np.array(
            [bool(layout.preference_key(source.path)) for source in sources], bool
        ),
        **_table("cards", [_card(document) if document else None for document in documents]),
        **_table("sections", sections),
    }


def _card(document: "Document") -> tuple[object, ...]:
    fingerprints = [section.fingerprint for section in document.sections]
    checked = any(section.check for section in document.sections)
    named = (document.revision, document.title, document.kind, document.id, document.tags)
    return (*named, document.created, document.pinned, fingerprints, checked)


def _date(document: "Document") -> float:
    """When it was written: its own date, or the one in its name, as daily notes have."""
    from vault_tools.text import dates

    if document.created is not None:
        return document.created
    if named := re.search(r"\d{4}-\d\d-\d\d", document.path):
        with suppress(ValueError):
            return dates.parse(named[0])
    return math.nan


def _table(name: str, records: Sequence[object]) -> array_file.Arrays:
    lines = [json.dumps(record).encode() for record in records]
    return {name: array_file.from_bytes(b"".join(lines)), f"{name}_start": np.cumsum([0, *map(len, lines)])}


def _columns(prefix: str, names: Sequence[str], rows: Sequence[Sequence[int]]) -> array_file.Arrays:
    table = np.array(rows, np.int32).reshape(-1, len(names))
    return {f"{prefix}_{name}": table[:, column].copy() for column, name in enumerate(names)}
