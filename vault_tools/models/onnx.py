"""Transformer models run through ONNX Runtime: a sentence encoder and a cross-encoder."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Floats, damaged_model, unit_rows
from vault_tools.models.tokenizer_file import Vocabulary

# Where in a model's folder its graph may be, and the file that says how it pools tokens.
GRAPHS = ("onnx/model.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
# A passage of 1,000 characters about fits, and time grows faster than length.
MAX_TOKENS = 256
BATCH = 16
# A reranker that can read less of the query than this has no opinion.
LEAST_RERANKED_COVERAGE = 0.5
# A cross-encoder gives one score, or one for "no" and one for "yes".
_MOST_LOGITS = 2
_LOG_ERRORS_ONLY = 3


class Output(NamedTuple):
    """What a transformer gave for the input at `position`. Rows beyond `token_count` are padding."""

    position: int
    values: Floats
    token_count: int


class Transformer:
    """One ONNX graph with its tokenizer."""

    def __init__(self, folder: Path) -> None:
        # The import itself makes a device id and queues an event. No call afterwards prevents that.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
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
        options.log_severity_level = _LOG_ERRORS_ONLY
        # Idle threads would otherwise keep a core busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        graph = find_graph(folder) or folder / GRAPHS[0]
        try:
            self._session = onnxruntime.InferenceSession(os.fspath(graph), options, ["CPUExecutionProvider"])
            source = (folder / "tokenizer.json").read_text(encoding="utf-8")
            self.tokenizer = Tokenizer.from_str(source)
        except Exception as error:  # Both libraries raise bare Exceptions.
            raise damaged_model(folder, error) from error
        self.vocabulary = Vocabulary(source)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def run(self, ids: NDArray[np.int64], mask: NDArray[np.int64], types: NDArray[np.int64]) -> Floats:
        """Return the graph's first output for a batch of token ids."""
        available = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        inputs = {wanted.name: available[wanted.name] for wanted in self._session.get_inputs()}
        output: Floats = self._session.run(None, inputs)[0]
        return output

    def run_texts(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> Iterator[Output]:
        """Yield the output for each text or pair, shortest first. Inputs of like length share a batch."""
        encodings: list[Encoding] = self.tokenizer.encode_batch(list(inputs))
        order = sorted(range(len(encodings)), key=lambda position: len(encodings[position].ids))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            outputs = self._run_padded([encodings[position] for position in batch])
            for position, values in zip(batch, outputs, strict=True):
                yield Output(position=position, values=values, token_count=len(encodings[position].ids))

    def _run_padded(self, encodings: list[Encoding]) -> Floats:
        shape = (len(encodings), max(len(encoding.ids) for encoding in encodings))
        ids = np.zeros(shape, np.int64)
        mask = np.zeros(shape, np.int64)
        types = np.zeros(shape, np.int64)
        for row, encoding in enumerate(encodings):
            length = len(encoding.ids)
            ids[row, :length] = encoding.ids
            mask[row, :length] = 1
            types[row, :length] = encoding.type_ids
        return self.run(ids, mask, types)


class OnnxEmbedder:
    """An `Embedder` that runs a sentence encoder. The graph is loaded on first use."""

    remote = False

    def __init__(self, folder: Path) -> None:
        graph = find_graph(folder)
        if graph is None:
            raise damaged_model(folder, "it has no ONNX file")
        self._folder = folder
        status = graph.stat()
        self.identity = f"onnx-{folder.name}-{status.st_size}-{status.st_mtime_ns}"

    def embed(self, texts: Sequence[str]) -> Floats:
        readable = [self._model.vocabulary.readable(text) for text in texts]
        pooled = {output.position: self._pool(output) for output in self._model.run_texts(readable)}
        rows = np.array([pooled[position] for position in range(len(texts))])
        for position, text in enumerate(readable):
            if not any(map(str.isalnum, text)):
                rows[position] = 0
        return unit_rows(rows)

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

    def _pool(self, output: Output) -> Floats:
        """Return one vector for a text, from those of its tokens."""
        pooled_count = 1 if self._pools_first_token else output.token_count
        vector: Floats = output.values[:pooled_count].mean(axis=0)
        return vector

    @cached_property
    def _pools_first_token(self) -> bool:
        """Whether the first token stands for the text, as in BGE, and not the average, as in MiniLM."""
        if pooling := self._read_settings(POOLING):
            return bool(pooling.get("pooling_mode_cls_token"))
        # Copies converted to ONNX often lack the file that says so.
        original_name = self._read_settings("config.json").get("_name_or_path")
        return "bge-" in f"{self._folder.name} {original_name}".lower()

    def _read_settings(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self._folder / name).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


class OnnxReranker:
    """A `Reranker` that runs a cross-encoder."""

    def __init__(self, folder: Path) -> None:
        self._model = Transformer(folder)

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        scores = np.zeros(len(texts), np.float32)
        vocabulary = self._model.vocabulary
        if vocabulary.coverage(query) < LEAST_RERANKED_COVERAGE:
            return scores
        pairs = [(vocabulary.readable(query), vocabulary.readable(text)) for text in texts]
        for output in self._model.run_texts(pairs):
            if output.values.size > _MOST_LOGITS:
                raise VaultError(
                    "bad_input",
                    "That model gives vectors, and a reranker gives scores.",
                    "Name a cross-encoder, such as cross-encoder/ms-marco-MiniLM-L6-v2.",
                )
            scores[output.position] = output.values.flat[-1]
        return scores


def find_graph(folder: Path) -> Path | None:
    """Return the ONNX file in a model's folder, if it has one."""
    for name in GRAPHS:
        if (folder / name).is_file():
            return folder / name
    return None
