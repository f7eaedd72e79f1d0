"""A model2vec model: one vector for each token, averaged over a text."""

import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import model2vec_rs
import numpy as np

from vault_tools.models.embedder import Floats, damaged_model, unit_rows
from vault_tools.models.piece_index import open_vocabulary
from vault_tools.models.tensor_file import UNREADABLE, map_tensors
from vault_tools.models.tokenizer_file import Vocabulary

TABLE = "model.safetensors"
TOKENIZER = "tokenizer.json"
# Up to here, picking out the pieces that a text needs is quicker than building the whole tokenizer.
NARROW_CHARS = 20_000
# Each such picking costs as much as this many characters, however short its text.
_NARROWING_OVERHEAD_CHARS = 200
# A model is told from another by a checksum of about this many of its rows.
_IDENTITY_ROWS = 64


class StaticEmbedder:
    """An `Embedder` for a model2vec model. For short texts it loads only the rows that they need."""

    remote = False

    def __init__(self, folder: Path, index_folder: Path | None = None) -> None:
        """`index_folder` is where an index of the tokenizer's pieces may be kept."""
        self._folder = folder
        self._narrowed_chars = 0
        try:
            self._tensors = map_tensors(folder / TABLE)
            self._table = self._tensors["embeddings"]
            if index_folder:
                self._vocabulary = open_vocabulary(folder / TOKENIZER, index_folder)
            else:
                self._vocabulary = Vocabulary((folder / TOKENIZER).read_text(encoding="utf-8"))
        except UNREADABLE as error:
            raise damaged_model(folder, error) from error
        sample = self._table[:: len(self._table) // _IDENTITY_ROWS + 1].tobytes()
        self.identity = f"static-{len(self._table)}-{zlib.crc32(sample):08x}"

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one unit row for each text.

        A token counts by the square root of its frequency, so that one word cannot drown the rest.
        """
        readable = [self._vocabulary.readable(text) for text in texts]
        model = self._model_for(readable)
        table = np.asarray(model.embeddings)
        ids, offsets = model.tokenizer.tokenize(readable)

        # One number stands for a text and a token, so that one call counts the tokens of all texts.
        text_numbers = np.repeat(np.arange(len(texts)), np.diff(offsets))
        keys, counts = np.unique(text_numbers * len(table) + ids, return_counts=True)
        tokens = keys % len(table)
        weights = np.sqrt(counts, dtype=np.float32)
        text_starts = keys.searchsorted(np.arange(len(texts) + 1) * len(table))

        rows = np.zeros((len(texts), model.dim), np.float32)
        for row, (start, end) in enumerate(pairwise(text_starts)):
            rows[row] = weights[start:end] @ table[tokens[start:end]]
        return unit_rows(rows)

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        words = self._vocabulary.readable(text).split() or [""]
        model = self._model_for(words)
        _ids, offsets = model.tokenizer.tokenize(words)
        weights = np.diff(offsets) * np.array([emphasis(word) for word in words])
        return unit_rows(weights.astype(np.float32) @ model.encode(words, max_length=None))

    def coverage(self, text: str) -> float:
        return self._vocabulary.coverage(text)

    def knows(self, word: str) -> bool:
        return self._vocabulary.has_whole(word)

    def _model_for(self, texts: Sequence[str]) -> model2vec_rs.StaticModel:
        """Return a model for these texts: one with only their pieces, until the whole one is cheaper."""
        self._narrowed_chars += _NARROWING_OVERHEAD_CHARS + sum(map(len, texts))
        if self._narrowed_chars >= NARROW_CHARS and self._vocabulary.has_whole_source:
            return self._whole_model
        narrowed = self._vocabulary.narrow(texts)
        if narrowed is None:
            return self._whole_model
        return self._build_model(narrowed.source, narrowed.original_ids)

    @cached_property
    def _whole_model(self) -> model2vec_rs.StaticModel:
        try:
            return self._build_model(self._vocabulary.read_source(), slice(None))
        except UNREADABLE as error:
            raise damaged_model(self._folder, error) from error

    def _build_model(self, tokenizer: str, ids: list[int] | slice) -> model2vec_rs.StaticModel:
        # In a quantized model, tokens share rows through `mapping`, and have `weights` of their own.
        mapping = self._tensors.get("mapping")
        weights = self._tensors.get("weights")
        try:
            row_numbers = ids if mapping is None else mapping[ids]
            rows = self._table[row_numbers].astype(np.float32, copy=False)
            if weights is not None:
                rows = rows * weights[ids].astype(np.float32)[:, None]
            return model2vec_rs.StaticModel.from_arrays(tokenizer, rows)
        except (ValueError, IndexError, RuntimeError) as error:
            raise damaged_model(self._folder, error) from error


def is_static(folder: Path) -> bool:
    """Return whether the folder holds a model2vec model."""
    try:
        return "embeddings" in map_tensors(folder / TABLE)
    except UNREADABLE:
        return False
