"""Passage vectors: made when a search first needs them, and kept beside each segment as 8-bit numbers."""

import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Embedder, Floats, Progress
from vault_tools.search import array_file
from vault_tools.search.corpus import Corpus, Part
from vault_tools.search.segment import Segment
from vault_tools.vault.visibility import View, visible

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


class Vectors:
    def __init__(self, root: Path, embedder: Embedder, progress: Progress) -> None:
        self._root, self.embedder, self._progress = root, embedder, progress
        self.key = f"{zlib.crc32(embedder.identity.encode(errors='replace')):08x}"

    def similarities(self, corpus: Corpus, view: View, query: Floats) -> Floats:
        """The cosine of `query` and each passage, with that of unrelated texts as 0; NaN without a vector."""
        found = []
        for part in corpus.parts:
            stored = self._completed(part, view, len(query))
            rows = stored["rows"]
            products = np.concatenate(
                [
                    rows[start : start + STRIDE].astype(np.float32) @ query
                    for start in range(0, len(rows), STRIDE)
                ]
            )
            cosines = (products * stored["scales"])[part.passages]
            found.append((cosines - stored["baseline"]) / (1 - stored["baseline"]))
        return np.concatenate(found)

    @cached_property
    def _baseline(self) -> Floats:
        rows = self.embedder.embed(UNRELATED)
        pairs = (rows @ rows.T)[np.triu_indices(len(rows), 1)]
        return np.array([pairs.mean().clip(0, 0.95)], np.float32)

    def _completed(self, part: Part, view: View, width: int) -> array_file.Arrays:
        segment = part.segment
        path = segment.path.with_suffix(f".{self.key}")
        stored = segment.vectors or array_file.load(path)
        if stored is None or stored["rows"].shape[1] != width:
            count = len(part.numbers)
            stored = {
                "rows": np.zeros((count, width), np.int8),
                "scales": np.full(count, np.nan, np.float32),
                "done": np.zeros(count, bool),
                "baseline": self._baseline,
            }
        missing = part.passages[~stored["done"][part.passages]]
        if self.embedder.remote:
            missing = missing[_may_leave(segment, view)[_files_of(segment, missing)]]
        if len(missing):
            stored = {name: array.copy() for name, array in stored.items()}
            try:
                self._embed(segment, missing, stored)
            finally:
                array_file.save(path, stored)
                if not segment.path.exists():  # An erasure may have taken it meanwhile.
                    array_file.remove(path)
        segment.vectors, segment.texts = stored, None
        return stored

    def _embed(self, segment: Segment, passages: NDArray[np.intp], stored: array_file.Arrays) -> None:
        texts = dict(enumerate(segment.texts) if segment.texts else self._reread(segment, passages))
        rows = [row for row in passages.tolist() if row in texts]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            vectors = self.embedder.embed([texts[row] for row in batch])
            scales = np.abs(vectors).max(axis=1) / 127
            stored["rows"][batch] = np.rint(vectors / scales.clip(min=1e-12)[:, None])
            stored["scales"][batch] = np.where(scales > 0, scales, np.nan)
            stored["done"][batch] = True
            if len(rows) > BATCH:
                self._progress("Embedding", start + len(batch), len(rows))

    def _reread(self, segment: Segment, passages: NDArray[np.intp]) -> Iterator[tuple[int, str]]:
        from vault_tools.search.passages import passages_of
        from vault_tools.vault.format import documents

        owners = _files_of(segment, slice(None))
        for file in set(owners[passages].tolist()):
            try:
                document = documents.load(self._root, segment.paths[file])
            except VaultError:
                continue
            # An edit since the scan may have restricted it.
            if document.revision == segment.card(file).revision:
                texts = (passage.text for passage in passages_of(document))
                yield from enumerate(texts, int(owners.searchsorted(np.int32(file))))


def _files_of(segment: Segment, passages: NDArray[np.intp] | slice) -> NDArray[np.int32]:
    return segment.arrays["entry_file"][segment.arrays["passage_entry"][passages]]


def _may_leave(segment: Segment, view: View) -> NDArray[np.bool_]:
    outbound = view._replace(purpose="outbound")
    allowed = np.array([visible(outbound, segment.paths[0], access) for access in segment.standings])
    return allowed[segment.arrays["file_standing"]]
