"""Vectors of passages and aliases: made when a search first needs them, and kept beside each segment.

A segment's vectors are three arrays, with a row for each passage and then one for each alias. `rows` has
the vector in 8-bit numbers, divided by its value in `scales`, and `done` says whether it has been embedded.
"""

import zlib
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vault_tools.errors import VaultError
from vault_tools.models.calibration import Calibration, load_calibration
from vault_tools.models.embedder import Embedder, Floats, PartlyEmbedded
from vault_tools.search import array_file
from vault_tools.search.array_file import Arrays
from vault_tools.search.corpus import Corpus, Part
from vault_tools.search.deadline import NEVER, Deadline
from vault_tools.search.large_builds import Handover
from vault_tools.search.segment import Segment
from vault_tools.text.progress import Progress
from vault_tools.vault import app_dirs
from vault_tools.vault.visibility import View, visible

# Texts are embedded this many at a time, and fewer before a deadline, which a slow model would overrun.
BATCH = 256
HURRIED_BATCH = 16
# Rows are widened to floats this many at a time, which keeps them in the processor's cache.
STRIDE = 256

_LARGEST_INT8 = 127
# Keeps a vector of zeros from being divided by zero.
_SMALLEST_SCALE = 1e-12


class Products(NamedTuple):
    """A vector's dot product with each passage and with its closest alias. NaN where there is none."""

    passages: Floats
    aliases: Floats


class Vectors:
    """One model's vectors for the passages of a vault."""

    def __init__(self, embedder: Embedder, progress: Progress) -> None:
        self.embedder = embedder
        self._progress = progress
        self._suffix = f".{zlib.crc32(embedder.identity.encode(errors='replace')):08x}"
        self._calibration: Calibration | None = None

    def calibration(self, width: int) -> Calibration:
        """Return the calibration of the model, whose vectors have this width."""
        if self._calibration is None or len(self._calibration.centre) != width:
            self._calibration = load_calibration(self.embedder, app_dirs.models_folder(), width)
        return self._calibration

    def products(
        self,
        corpus: Corpus,
        view: View,
        vector: Floats,
        handover: Handover | None = None,
        deadline: Deadline = NEVER,
    ) -> Products:
        """Return the dot products of `vector` with the corpus, embedding what has no vector yet."""
        of_passages = []
        of_aliases = []
        for part in corpus.parts:
            stored = self._complete(part, view, len(vector), handover, deadline)
            products = _dot_products(stored["rows"], vector) * stored["scales"]
            passage_count = len(part.numbers)
            closest_alias = np.full(passage_count, np.nan, np.float32)
            np.fmax.at(closest_alias, part.segment.arrays["alias_passage"], products[passage_count:])
            of_passages.append(products[part.passages])
            of_aliases.append(closest_alias[part.passages])
        return Products(passages=np.concatenate(of_passages), aliases=np.concatenate(of_aliases))

    def embed_missing(self, corpus: Corpus, view: View, handover: Handover | None = None) -> None:
        """Embed the passages of the corpus that have no vector yet."""
        width = len(self.embedder.embed(["any query"])[0])
        for part in corpus.parts:
            self._complete(part, view, width, handover, NEVER)

    def _complete(
        self, part: Part, view: View, width: int, handover: Handover | None, deadline: Deadline
    ) -> Arrays:
        """Return the vectors of the part's segment, after embedding those that the part lacks."""
        segment = part.segment
        path = segment.path.with_suffix(self._suffix)
        stored = segment.vectors or array_file.load(path)
        if stored is None or stored["rows"].shape[1] != width:
            stored = _no_vectors(len(_passage_of_rows(segment)), width)
        missing = self._missing_rows(part, view, stored)
        if handover and handover.build_if_large(len(missing)):
            segment.vectors = array_file.load(path) or stored
            return self._complete(part, view, width, handover=None, deadline=deadline)
        if len(missing) and not deadline.has_passed:
            # Loaded arrays are read-only.
            stored = {name: array.copy() for name, array in stored.items()}
            try:
                self._embed(segment, missing, stored, deadline)
            finally:
                array_file.save(path, stored)
                # An erasure may have taken the segment meanwhile.
                if not segment.path.exists():
                    array_file.remove(path)
        segment.vectors = stored
        segment.texts = None
        return stored

    def _missing_rows(self, part: Part, view: View, stored: Arrays) -> NDArray[np.intp]:
        """Return the part's rows that have no vector and may be given to the model, passage by passage."""
        missing = np.flatnonzero(~stored["done"])
        if not len(missing):
            return missing
        segment = part.segment
        passage_of = _passage_of_rows(segment)
        missing = missing[np.isin(passage_of[missing], part.passages)]
        if self.embedder.remote:
            outbound = view._replace(purpose="outbound")
            may_leave = segment.test_access(partial(visible, outbound, segment.paths[0]))
            missing = missing[may_leave[segment.passage_files(passage_of[missing])]]
        return missing[passage_of[missing].argsort(kind="stable")]

    def _embed(self, segment: Segment, rows: NDArray[np.intp], stored: Arrays, deadline: Deadline) -> None:
        """Fill in these rows of `stored`, as far as there is time."""
        batch_size = BATCH if deadline == NEVER else HURRIED_BATCH
        pending = self._read_texts(segment, rows)
        done = 0
        while not deadline.has_passed and (batch := dict(islice(pending, batch_size))):
            try:
                vectors = self.embedder.embed(list(batch.values()))
            except PartlyEmbedded as error:
                _store(stored, list(batch)[: len(error.rows)], error.rows)
                raise
            _store(stored, list(batch), vectors)
            done += len(batch)
            if len(rows) > BATCH:
                self._progress("Embedding", done, len(rows))

    def _read_texts(self, segment: Segment, rows: NDArray[np.intp]) -> Iterator[tuple[int, str]]:
        """Yield each of the rows with its text. A file is read only when its turn comes."""
        if segment.texts:
            yield from ((row, segment.texts[row]) for row in rows.tolist())
            return
        row_files = segment.passage_files(_passage_of_rows(segment))
        for file, wanted in groupby(rows.tolist(), key=lambda row: int(row_files[row])):
            if texts := self._file_texts(segment, file):
                text_of = dict(zip(np.flatnonzero(row_files == file).tolist(), texts, strict=True))
                yield from ((row, text_of[row]) for row in wanted)

    def _file_texts(self, segment: Segment, file: int) -> list[str]:
        """Return the texts of a file's passages and then of its aliases, or none if it has changed."""
        from vault_tools.search.passages import split_document, texts_to_embed
        from vault_tools.vault.format import documents

        try:
            document = documents.load(segment.root, segment.paths[file])
        except VaultError:
            return []
        # An edit since the scan may have restricted it.
        if document.revision != segment.file(file).revision:
            return []
        return texts_to_embed(split_document(document))


def _passage_of_rows(segment: Segment) -> NDArray[np.intp]:
    """Return, for each row of the segment's vectors, the passage that it belongs to."""
    return np.concatenate([np.arange(len(segment.arrays["passage_entry"])), segment.arrays["alias_passage"]])


def _no_vectors(count: int, width: int) -> Arrays:
    return {
        "rows": np.zeros((count, width), np.int8),
        "scales": np.full(count, np.nan, np.float32),
        "done": np.zeros(count, bool),
    }


def _store(stored: Arrays, rows: list[int], vectors: Floats) -> None:
    scales = np.abs(vectors).max(axis=1) / _LARGEST_INT8
    stored["rows"][rows] = np.rint(vectors / scales.clip(min=_SMALLEST_SCALE)[:, None])
    stored["scales"][rows] = np.where(scales > 0, scales, np.nan)
    stored["done"][rows] = True


def _dot_products(rows: NDArray[np.int8], query: Floats) -> Floats:
    starts = range(0, len(rows), STRIDE)
    return np.concatenate([rows[start : start + STRIDE].astype(np.float32) @ query for start in starts])
