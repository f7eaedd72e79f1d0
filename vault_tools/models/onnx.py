"""Transformer models run through ONNX Runtime: a sentence encoder and a cross-encoder."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Floats, damaged, unit_rows
from vault_tools.models.tokenizer_file import Vocabulary

GRAPHS = ("onnx/model.onnx", "model.onnx")
MAX_TOKENS = 256
BATCH = 16


def graph_in(folder: Path) -> Path | None:
    return next((folder / name for name in GRAPHS if (folder / name).is_file()), None)


class Transformer:
    """One ONNX graph with its tokenizer."""

    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise VaultError(
                "missing_extra",
                "This model needs ONNX Runtime, which is not installed.",
                "Add the `onnx` extra: `memory install --extra onnx`, or `pip install onnxruntime`.",
            ) from error
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(
                os.fspath(graph_in(folder) or folder / GRAPHS[0]), options, ["CPUExecutionProvider"]
            )
            source = (folder / "tokenizer.json").read_text(encoding="utf-8")
            self.tokenizer = Tokenizer.from_str(source)
        except Exception as error:  # both libraries raise bare Exceptions
            raise damaged(folder, error) from error
        self.vocabulary = Vocabulary(source)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def run(self, ids: NDArray[np.int64], mask: NDArray[np.int64], types: NDArray[np.int64]) -> Floats:
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        output: Floats = self._session.run(None, {i.name: given[i.name] for i in self._session.get_inputs()})[
            0
        ]
        return output

    def each(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> Iterator[tuple[int, Floats, int]]:
        """Each input's position, output and token count. Inputs of like length share a batch."""
        encodings: list[Encoding] = self.tokenizer.encode_batch(list(inputs))
        order = sorted(range(len(encodings)), key=lambda position: len(encodings[position].ids))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            ids, mask, types = np.zeros((3, len(batch), len(encodings[batch[-1]].ids)), np.int64)
            for row, position in enumerate(batch):
                encoding = encodings[position]
                size = len(encoding.ids)
                ids[row, :size], mask[row, :size], types[row, :size] = encoding.ids, 1, encoding.type_ids
            yield from zip(batch, self.run(ids, mask, types), mask.sum(axis=1), strict=True)


class OnnxEmbedder:
    remote = False

    def __init__(self, folder: Path) -> None:
        graph = graph_in(folder)
        if graph is None:
            raise damaged(folder, "it has no ONNX file")
        self._folder = folder
        self.identity = f"onnx-{folder.name}-{graph.stat().st_size}-{graph.stat().st_mtime_ns}"

    def embed(self, texts: Sequence[str]) -> Floats:
        readable = [self._model.vocabulary.readable(text) for text in texts]
        pooled = {
            position: tokens[0] if self._pools_first_token else tokens[:size].mean(axis=0)
            for position, tokens, size in self._model.each(readable)
        }
        return unit_rows(
            np.array([pooled[i] * any(map(str.isalnum, text)) for i, text in enumerate(readable)])
        )

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        vector: Floats = self.embed([text])[0]
        return vector

    def coverage(self, text: str) -> float:
        return self._model.vocabulary.coverage(text)

    def knows(self, word: str) -> bool:
        return True

    @cached_property
    def _model(self) -> Transformer:
        return Transformer(self._folder)

    @cached_property
    def _pools_first_token(self) -> bool:
        """BGE does; MiniLM averages. Copies converted to ONNX often lack the file that says so."""
        if pooling := self._settings("1_Pooling/config.json"):
            return bool(pooling.get("pooling_mode_cls_token"))
        return "bge-" in f"{self._folder.name} {self._settings('config.json').get('_name_or_path')}".lower()

    def _settings(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self._folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


class OnnxReranker:
    def __init__(self, folder: Path) -> None:
        self._model = Transformer(folder)

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        scores = np.zeros(len(texts), np.float32)
        if self._model.vocabulary.coverage(query) >= 0.5:
            readable = self._model.vocabulary.readable
            for position, logits, _ in self._model.each(
                [(readable(query), readable(text)) for text in texts]
            ):
                if logits.size > 2:
                    hint = "Name a cross-encoder, such as cross-encoder/ms-marco-MiniLM-L6-v2."
                    raise VaultError(
                        "bad_input", "That model gives vectors, and a reranker gives scores.", hint
                    )
                scores[position] = logits.flat[-1]
        return scores
