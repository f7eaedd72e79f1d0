"""Turns an ONNX sentence encoder into a model2vec model, without torch."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from vault_tools.models import static
from vault_tools.models.embedder import Floats, Progress, unit_rows
from vault_tools.models.onnx import Transformer

DIMENSIONS = 256
BATCH = 512
# A token that makes up this share of all text gets half the weight of a rare one.
COMMON_SHARE = 1e-3


def distil(source: Path, target: Path, progress: Progress) -> None:
    encoder = Transformer(source)
    pieces = encoder.vocabulary.pieces()
    special = set(encoder.tokenizer.get_added_tokens_decoder())
    shortest = 2 if encoder.vocabulary.spells_by_letter else 1
    ordinary = np.array(
        [
            number not in special and not piece.startswith("[unused") and len(piece) >= shortest
            for number, piece in enumerate(pieces)
        ]
    )
    table = _whitened(_token_vectors(encoder, len(pieces), progress), ordinary) * _weights(ordinary)[:, None]
    save_file({"embeddings": np.ascontiguousarray(table)}, target / static.TABLE)
    encoder.tokenizer.no_truncation()
    encoder.tokenizer.save(str(target / static.TOKENIZER), pretty=False)
    config = {"model_type": "model2vec", "hidden_dim": table.shape[1], "normalize": True}
    (target / "config.json").write_text(json.dumps(config), encoding="utf-8")


def _token_vectors(encoder: Transformer, count: int, progress: Progress) -> Floats:
    """The encoder's output for each token, alone in a sentence. That of the markers around it adds noise."""
    opening, *_, closing = encoder.tokenizer.encode("a").ids
    batches = []
    for start in range(0, count, BATCH):
        ids = np.array(
            [(opening, token, closing) for token in range(start, min(start + BATCH, count))], np.int64
        )
        batches.append(encoder.run(ids, np.ones_like(ids), np.zeros_like(ids))[:, 1].copy())
        progress("Distilling the model", start + len(ids), count)
    return np.concatenate(batches)


def _whitened(vectors: Floats, ordinary: "np.typing.NDArray[np.bool_]") -> Floats:
    """The main axes, evened out, so that what all tokens share does not pass for similarity."""
    centred = vectors - vectors[ordinary].mean(axis=0)
    variances, axes = np.linalg.eigh(centred[ordinary].T @ centred[ordinary])
    main = np.argsort(-variances)[:DIMENSIONS]
    return unit_rows(centred @ (axes[:, main] / variances[main].clip(min=1e-9) ** 0.25))


def _weights(ordinary: "np.typing.NDArray[np.bool_]") -> Floats:
    """Vocabularies are sorted by frequency, so Zipf's law gives each token's share of all text."""
    shares = 1 / (np.where(ordinary, np.cumsum(ordinary), 1) + 1)
    shares /= shares[ordinary].sum()
    weights: Floats = (COMMON_SHARE / (COMMON_SHARE + shares)).astype(np.float32)
    return weights
