"""Passage vectors: made when a search first needs them, and kept beside each segment as 8-bit numbers.

A segment's vectors are four arrays. For each passage, `rows` has its vector divided by its value in
`scales`, and `done` says whether it has been embedded. `baseline` is the cosine of unrelated texts.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Floats
from vault_tools.search import array_file
from vault_tools.search.array_file import Arrays
from vault_tools.search.corpus import Corpus, Part
from vault_tools.search.large_builds import Handover
from vault_tools.search.segment import Segment
from vault_tools.text.progress import Progress
from vault_tools.vault.visibility import View, visible

# Passages are embedded this many at a time.
BATCH = 256
# Rows are widened to floats this many at a time, which keeps them in the processor's cache.
STRIDE = 1024
# Some models put any two texts at a cosine of 0.7, others at 0. These tell which kind a model is.
UNRELATED = (
    "The kettle boiled over on the stove.",
    "Quarterly tax returns are due in April.",
    "A compiler translates source code.",
    "Penguins huddle together through the winter.",
    "She tuned the cello before rehearsal.",
    "Concrete needs several days to cure.",
    "The referee awarded a penalty.",
    "Antibiotics do not work on viruses.",
)
# Cosines are divided by what the baseline leaves of 1, which must not be next to nothing.
HIGHEST_BASELINE = 0.95

_LARGEST_INT8 = 127
# Keeps a vector of zeros from being divided by zero.
_SMALLEST_SCALE = 1e-12


class Vectors:
    """One model's vectors for the passages of a vault."""

    def __init__(self, root: Path, embedder: Embedder, progress: Progress) -> None:
        self.embedder = embedder
        self._root = root
        self._progress = progress
        self._suffix = f".{zlib.crc32(embedder.identity.encode(errors='replace')):08x}"

    def similarities(
        self, corpus: Corpus, view: View, query: Floats, handover: Handover | None = None
    ) -> Floats:
        """Return each passage's cosine with `query`, where unrelated texts have 0. NaN without a vector."""
        similarities = []
        for part in corpus.parts:
            stored = self._complete(part, view, len(query), handover)
            cosines = (_dot_products(stored["rows"], query) * stored["scales"])[part.passages]
            similarities.append((cosines - stored["baseline"]) / (1 - stored["baseline"]))
        return np.concatenate(similarities)

    def embed_missing(self, corpus: Corpus, view: View, handover: Handover | None = None) -> None:
        """Embed the passages of the corpus that have no vector yet."""
        width = len(self.embedder.embed(["any query"])[0])
        for part in corpus.parts:
            self._complete(part, view, width, handover)

    @cached_property
    def _baseline(self) -> Floats:
        rows = self.embedder.embed(UNRELATED)
        pairs = (rows @ rows.T)[np.triu_indices(len(rows), 1)]
        return np.array([pairs.mean().clip(0, HIGHEST_BASELINE)], np.float32)

    def _complete(self, part: Part, view: View, width: int, handover: Handover | None) -> Arrays:
        """Return the vectors of the part's segment, after embedding those that the part lacks."""
        segment = part.segment
        path = segment.path.with_suffix(self._suffix)
        stored = segment.vectors or array_file.load(path)
        if stored is None or stored["rows"].shape[1] != width:
            stored = self._no_vectors(len(part.numbers), width)
        missing = self._missing_passages(part, view, stored)
        if handover and handover.build_if_large(len(missing)):
            segment.vectors = array_file.load(path) or stored
            return self._complete(part, view, width, handover=None)
        if len(missing):
            # Loaded arrays are read-only.
            stored = {name: array.copy() for name, array in stored.items()}
            try:
                self._embed(segment, missing, stored)
            finally:
                array_file.save(path, stored)
                # An erasure may have taken the segment meanwhile.
                if not segment.path.exists():
                    array_file.remove(path)
        segment.vectors = stored
        segment.texts = None
        return stored

    def _no_vectors(self, count: int, width: int) -> Arrays:
        return {
            "rows": np.zeros((count, width), np.int8),
            "scales": np.full(count, np.nan, np.float32),
            "done": np.zeros(count, bool),
            "baseline": self._baseline,
        }

    def _missing_passages(self, part: Part, view: View, stored: Arrays) -> NDArray[np.intp]:
        """Return the part's passages that have no vector and may be given to the model."""
        missing = part.passages[~stored["done"][part.passages]]
        if not self.embedder.remote:
            return missing
        segment = part.segment
        outbound = view._replace(purpose="outbound")
        may_leave = segment.test_access(partial(visible, outbound, segment.paths[0]))
        return missing[may_leave[segment.passage_files(missing)]]

    def _embed(self, segment: Segment, passages: NDArray[np.intp], stored: Arrays) -> None:
        """Fill in the vectors of these passages in `stored`."""
        texts = dict(enumerate(segment.texts) if segment.texts else self._read_texts(segment, passages))
        rows = [row for row in passages.tolist() if row in texts]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            vectors = self.embedder.embed([texts[row] for row in batch])
            scales = np.abs(vectors).max(axis=1) / _LARGEST_INT8
            stored["rows"][batch] = np.rint(vectors / scales.clip(min=_SMALLEST_SCALE)[:, None])
            stored["scales"][batch] = np.where(scales > 0, scales, np.nan)
            stored["done"][batch] = True
            if len(rows) > BATCH:
                self._progress("Embedding", start + len(batch), len(rows))

    def _read_texts(self, segment: Segment, passages: NDArray[np.intp]) -> Iterator[tuple[int, str]]:
        """Yield the row and the text of every passage in the files that hold these passages."""
        from vault_tools.search.passages import split_document
        from vault_tools.vault.format import documents

        passage_files = segment.passage_files(slice(None))
        for file in set(passage_files[passages].tolist()):
            try:
                document = documents.load(self._root, segment.paths[file])
            except VaultError:
                continue
            # An edit since the scan may have restricted it.
            if document.revision == segment.file(file).revision:
                first_row = int(passage_files.searchsorted(np.int32(file)))
                for row, passage in enumerate(split_document(document), first_row):
                    yield row, passage.text


def _dot_products(rows: NDArray[np.int8], query: Floats) -> Floats:
    starts = range(0, len(rows), STRIDE)
    return np.concatenate([rows[start : start + STRIDE].astype(np.float32) @ query for start in starts])
