"""An immutable piece of the index: some files of one folder, with their entries, passages and terms."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.search import array_file
from vault_tools.search.array_file import Arrays
from vault_tools.search.results import IndexedFile
from vault_tools.vault import layout
from vault_tools.vault.visibility import Access

if TYPE_CHECKING:
    from vault_tools.search.keyword_index import Reader
    from vault_tools.search.passages import Passage
    from vault_tools.vault.format.documents import Document

# The access of a file of which only the name is kept.
WITHHELD = Access("restricted")

# The stored names of four arrays. Changing one means raising `array_file.FORMAT`.
_FILE_RECORDS = "cards"
_SECTION_RECORDS = "sections"
_DISTINCT_ACCESSES = "standings"
_FILE_ACCESS = "file_standing"


class Source(NamedTuple):
    """A file as it was read."""

    path: str
    stamp: int
    size: int
    modified: float
    # Whether it changed so recently that another edit might leave the same `stamp`.
    unsettled: bool
    # None if the file is withheld or not text. Then only its name is kept.
    document: "Document | None"


class FileRecord(NamedTuple):
    """What is stored of a file, as a JSON list in this order."""

    revision: str
    title: str
    kind: str
    id: str | None
    tags: Sequence[str]
    created: float | None
    pinned: bool
    fingerprints: Sequence[str]
    has_check: bool
    when: Sequence[str]
    imported: bool


class SectionRecord(NamedTuple):
    """What is stored of a section, as a JSON list in this order."""

    name: str | None
    title: str
    kind: str
    check: str | None
    start: int
    end: int


class Segment:
    """A loaded segment. Arrays named `file_*`, `entry_*`, `passage_*` and `alias_*` have a row for each."""

    def __init__(self, path: Path, arrays: Arrays, root: Path) -> None:
        self.path = path
        # The folder from which the paths of its files start.
        self.root = root
        self.arrays = arrays
        self.paths: list[str] = json.loads(arrays["paths"].tobytes())
        self._accesses = [Access(*access) for access in json.loads(arrays[_DISTINCT_ACCESSES].tobytes())]
        # False if it exists only in memory.
        self.stored = True
        # The text of each passage and then of each alias, from when it was indexed until it is embedded.
        self.texts: list[str] | None = None
        self.vectors: Arrays | None = None

    @cached_property
    def postings(self) -> "Reader":
        from vault_tools.search.keyword_index import Reader

        return Reader(array_file.to_bytes(self.arrays["terms"]), array_file.to_bytes(self.arrays["postings"]))

    def file(self, row: int) -> IndexedFile:
        """Return what is known of a file that is not withheld."""
        record = FileRecord(*self._record(_FILE_RECORDS, row))
        return IndexedFile(
            path=self.paths[row],
            revision=record.revision,
            title=record.title,
            kind=record.kind,
            id=record.id,
            tags=tuple(record.tags),
            created=record.created,
            pinned=record.pinned,
            fingerprints=tuple(record.fingerprints),
            has_check=record.has_check,
            when=tuple(record.when),
            imported=record.imported,
            access=self._accesses[self.arrays[_FILE_ACCESS][row]],
        )

    def sections(self, row: int) -> list[SectionRecord]:
        """Return the sections of a file."""
        return [SectionRecord(*section) for section in self._record(_SECTION_RECORDS, row)]

    def is_withheld(self, row: int) -> bool:
        """Return whether only the name of a file is kept."""
        return bool(self._accesses[self.arrays[_FILE_ACCESS][row]] == WITHHELD)

    def test_access(self, is_allowed: Callable[[Access], bool]) -> NDArray[np.bool_]:
        """Return, for each file, whether its access is allowed. Each distinct access is tested once."""
        answers = np.array([is_allowed(access) for access in self._accesses])
        return answers[self.arrays[_FILE_ACCESS]]

    def files_naming(self, value: str) -> Iterator[int]:
        """Yield the files whose record may have `value` in one of its fields, without parsing any."""
        starts = self.arrays[f"{_FILE_RECORDS}_start"]
        records = array_file.to_bytes(self.arrays[_FILE_RECORDS])
        for found in re.finditer(re.escape(json.dumps(value).encode()), records):
            yield int(starts.searchsorted(found.start(), "right")) - 1

    def passage_files(self, passages: int | slice | NDArray[np.intp]) -> NDArray[np.int32]:
        """Return the file of each of these passages."""
        return self.arrays["entry_file"][self.arrays["passage_entry"][passages]]

    def span(self, passage: int) -> tuple[int, int]:
        """Return where a passage starts and ends in its file's text."""
        return int(self.arrays["passage_start"][passage]), int(self.arrays["passage_end"][passage])

    def _record(self, table: str, row: int) -> Any:
        start, end = self.arrays[f"{table}_start"][row : row + 2]
        return json.loads(self.arrays[table][start:end].tobytes())


def build(path: Path, sources: Sequence[Source], root: Path) -> Segment:
    """Index the sources as one segment, and save it at `path` if that is possible."""
    from vault_tools.search import keyword_index, word_forms
    from vault_tools.search.analysis import alias_term, count_terms
    from vault_tools.search.passages import texts_to_embed

    passages, structure = _split_sources(sources)
    term_counts = [count_terms(passage.text) for passage in passages]
    lengths = [counts.total() for counts in term_counts]
    alias_passages = []
    for row, passage in enumerate(passages):
        term_counts[row].update(word_forms.count_forms(passage.text))
        for alias in passage.aliases:
            alias_passages.append(row)
            term_counts[row].update(map(alias_term, count_terms(alias)))
    terms_file, postings_file = keyword_index.write(term_counts)
    arrays = {
        **_file_arrays(sources),
        **structure,
        "passage_section": _integers([passage.section for passage in passages]),
        "passage_start": _integers([passage.start for passage in passages]),
        "passage_end": _integers([passage.end for passage in passages]),
        "passage_by_assistant": _integers([passage.by_assistant for passage in passages]),
        "passage_length": _integers(lengths),
        "alias_passage": _integers(alias_passages),
        "terms": array_file.from_bytes(terms_file),
        "postings": array_file.from_bytes(postings_file),
    }
    segment = Segment(path, arrays, root)
    segment.stored = array_file.save(path, arrays)
    segment.texts = texts_to_embed(passages)
    return segment


def _split_sources(sources: Sequence[Source]) -> "tuple[list[Passage], Arrays]":
    """Return all passages, and the arrays that tie them to entries, and entries to files."""
    from vault_tools.search.passages import split_document

    passages = []
    passage_entries = []
    entry_files: list[int] = []
    entry_kinds = []
    for row, source in enumerate(sources):
        if source.document is None:
            continue
        first_entry = len(entry_files)
        for passage in split_document(source.document):
            entry = first_entry + passage.entry
            if entry == len(entry_files):
                entry_files.append(row)
                entry_kinds.append(layout.KINDS.index(source.document.sections[passage.section].kind))
            passages.append(passage)
            passage_entries.append(entry)
    return passages, {
        "entry_file": _integers(entry_files),
        "entry_kind": _integers(entry_kinds),
        "passage_entry": _integers(passage_entries),
    }


def _file_arrays(sources: Sequence[Source]) -> Arrays:
    documents = [source.document for source in sources]
    accesses = [document.access if document else WITHHELD for document in documents]
    access_numbers = {access: number for number, access in enumerate(dict.fromkeys(accesses))}
    is_preference = [bool(layout.preference_key(source.path)) for source in sources]
    return {
        "paths": _json_array([source.path for source in sources]),
        _DISTINCT_ACCESSES: _json_array(list(access_numbers)),
        _FILE_ACCESS: _integers([access_numbers[access] for access in accesses]),
        "file_stamp": np.array([source.stamp for source in sources], np.int64),
        "file_size": np.array([source.size for source in sources], np.int64),
        "file_unsettled": np.array([source.unsettled for source in sources], bool),
        "file_modified": np.array([source.modified for source in sources], np.float64),
        "file_date": np.array([_date_written(document) for document in documents], np.float64),
        "file_is_preference": np.array(is_preference, bool),
        **_record_table(_FILE_RECORDS, [_file_record(document) for document in documents]),
        **_record_table(_SECTION_RECORDS, [_section_records(document) for document in documents]),
    }


def _file_record(document: "Document | None") -> FileRecord | None:
    if document is None:
        return None
    return FileRecord(
        revision=document.revision,
        title=document.title,
        kind=document.kind,
        id=document.id,
        tags=document.tags,
        created=document.created,
        pinned=document.pinned,
        fingerprints=[section.fingerprint for section in document.sections],
        has_check=any(section.check for section in document.sections),
        when=document.when,
        imported=bool(document.field("imported_from")),
    )


def _section_records(document: "Document | None") -> list[SectionRecord]:
    if document is None:
        return []
    return [
        SectionRecord(
            name=section.name,
            title=section.title,
            kind=section.kind,
            check=section.check,
            start=section.start,
            end=section.end,
        )
        for section in document.sections
    ]


def _date_written(document: "Document | None") -> float:
    """Return the document's own date, or the one in its name, as daily notes have. NaN if it has neither."""
    from vault_tools.text import dates

    if document is None:
        return math.nan
    if document.created is not None:
        return document.created
    if in_name := re.search(r"\d{4}-\d\d-\d\d", document.path):
        with suppress(ValueError):
            return dates.parse(in_name[0])
    return math.nan


def _record_table(name: str, records: Sequence[object]) -> Arrays:
    """Return the records as JSON, end to end, and where each starts, so that one can be parsed alone."""
    encoded = [json.dumps(record).encode() for record in records]
    starts = np.cumsum([0, *map(len, encoded)])
    return {name: array_file.from_bytes(b"".join(encoded)), f"{name}_start": starts}


def _json_array(value: object) -> NDArray[np.uint8]:
    return array_file.from_bytes(json.dumps(value).encode())


def _integers(values: Sequence[int]) -> NDArray[np.int32]:
    return np.array(values, np.int32)
