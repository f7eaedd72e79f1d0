"""A model2vec model: one vector for each token, averaged over a text."""

import json
import mmap
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import model2vec_rs
import numpy as np

from vault_tools.models.embedder import Floats, damaged, unit_rows
from vault_tools.models.tokenizer_file import Vocabulary

TABLE = "model.safetensors"
TOKENIZER = "tokenizer.json"
# Up to here, picking out the pieces that a text needs is quicker than building the whole tokenizer.
NARROW_CHARS = 20_000
_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I8": "i1", "I32": "<i4", "I64": "<i8"}


class StaticEmbedder:
    remote = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._narrowed_chars = 0
        try:
            self._tensors = _map_tensors(folder / TABLE)
            self._table = self._tensors["embeddings"]
            self._vocabulary = Vocabulary((folder / TOKENIZER).read_text(encoding="utf-8"))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder, error) from error
        sample = self._table[:: len(self._table) // 64 + 1].tobytes()
        self.identity = f"static-{len(self._table)}-{zlib.crc32(sample):08x}"

    def embed(self, texts: Sequence[str]) -> Floats:
        """A token counts by the square root of its frequency, so that one word cannot drown the rest."""
        readable = [self._vocabulary.readable(text) for text in texts]
        model = self._model_for(readable)
        ids, offsets = model.tokenizer.tokenize(readable)
        table, rows = np.asarray(model.embeddings), np.zeros((len(texts), model.dim), np.float32)
        keys = np.repeat(np.arange(len(texts)), np.diff(offsets)) * len(table) + ids
        keys, counts = np.unique(keys, return_counts=True)
        tokens, weights = keys % len(table), np.sqrt(counts, dtype=np.float32)
        for row, (start, end) in enumerate(
            pairwise(keys.searchsorted(np.arange(len(texts) + 1) * len(table)))
        ):
            rows[row] = weights[start:end] @ table[tokens[start:end]]
        return unit_rows(rows)

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        words = self._vocabulary.readable(text).split() or [""]
        model = self._model_for(words)
        token_counts = np.diff(model.tokenizer.tokenize(words)[1])
        weights = token_counts * np.array([emphasis(word) for word in words])
        return unit_rows(weights.astype(np.float32) @ model.encode(words, max_length=None))

    def coverage(self, text: str) -> float:
        return self._vocabulary.coverage(text)

    def knows(self, word: str) -> bool:
        return self._vocabulary.has_whole(word)

    def _model_for(self, texts: Sequence[str]) -> model2vec_rs.StaticModel:
        self._narrowed_chars += 200 + sum(map(len, texts))
        narrowed = self._vocabulary.narrowed(texts) if self._narrowed_chars < NARROW_CHARS else None
        return self._build(*narrowed) if narrowed else self._whole

    @cached_property
    def _whole(self) -> model2vec_rs.StaticModel:
        return self._build(self._vocabulary.source, slice(None))

    def _build(self, tokenizer: str, ids: list[int] | slice) -> model2vec_rs.StaticModel:
        mapping, weights = self._tensors.get("mapping"), self._tensors.get("weights")
        try:
            rows = self._table[ids if mapping is None else mapping[ids]].astype(np.float32, copy=False)
            if weights is not None:
                rows = rows * weights[ids].astype(np.float32)[:, None]
            return model2vec_rs.StaticModel.from_arrays(tokenizer, rows)
        except (ValueError, IndexError, RuntimeError) as error:
            raise damaged(self._folder, error) from error


def is_static(folder: Path) -> bool:
    try:
        return "embeddings" in _map_tensors(folder / TABLE)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _map_tensors(path: Path) -> dict[str, "np.ndarray[Any, Any]"]:
    """The arrays of a safetensors file, mapped: its own library would copy all of them to read a few rows."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    body = memoryview(data)[start:]
    return {
        name: np.frombuffer(body[slice(*spec["data_offsets"])], _TYPES[spec["dtype"]]).reshape(spec["shape"])
        for name, spec in header.items()
    }
