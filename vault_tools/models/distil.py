"""Turns an ONNX sentence encoder into a model2vec model, without torch."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from vault_tools.models import static
from vault_tools.models.embedder import Floats, unit_rows
from vault_tools.models.onnx import Transformer
from vault_tools.text.progress import Progress

DIMENSIONS = 256
# Tokens are run through the encoder this many at a time.
BATCH = 512
# A token that makes up this share of all text gets half the weight of a rare one.
COMMON_SHARE = 1e-3
# Each axis is divided by this power of its variance. 0.5 would make all axes equal; this goes half way.
WHITENING_POWER = 0.25
_SMALLEST_VARIANCE = 1e-9


def distil(source: Path, target: Path, progress: Progress) -> None:
    """Write into the folder `target` a model2vec model made from the encoder in `source`."""
    encoder = Transformer(source)
    is_ordinary = _ordinary_tokens(encoder)
    vectors = _embed_tokens(encoder, len(is_ordinary), progress)
    table = _whiten(vectors, is_ordinary) * _token_weights(is_ordinary)[:, None]
    save_file({"embeddings": np.ascontiguousarray(table)}, target / static.TABLE)
    encoder.tokenizer.no_truncation()
    encoder.tokenizer.save(str(target / static.TOKENIZER), pretty=False)
    config = {"model_type": "model2vec", "hidden_dim": table.shape[1], "normalize": True}
    (target / "config.json").write_text(json.dumps(config), encoding="utf-8")


def _ordinary_tokens(encoder: Transformer) -> NDArray[np.bool_]:
    """Return which tokens are pieces of words, and not markers, spare ids or fallback letters."""
    markers = set(encoder.tokenizer.get_added_tokens_decoder())
    shortest = 2 if encoder.vocabulary.spells_by_letter else 1
    return np.array(
        [
            token not in markers and not piece.startswith("[unused") and len(piece) >= shortest
            for token, piece in enumerate(encoder.vocabulary.pieces())
        ]
    )


def _embed_tokens(encoder: Transformer, count: int, progress: Progress) -> Floats:
    """Return the encoder's output for each token, alone in a sentence."""
    opening, *_, closing = encoder.tokenizer.encode("a").ids
    batches = []
    for start in range(0, count, BATCH):
        tokens = range(start, min(start + BATCH, count))
        ids = np.array([(opening, token, closing) for token in tokens], np.int64)
        output = encoder.run(ids, mask=np.ones_like(ids), types=np.zeros_like(ids))
        # Only the token's own output is kept: that of the markers around it adds noise.
        batches.append(output[:, 1].copy())
        progress("Distilling the model", tokens.stop, count)
    return np.concatenate(batches)


def _whiten(vectors: Floats, is_ordinary: NDArray[np.bool_]) -> Floats:
    """Project onto the main axes, evened out, so that what all tokens share does not pass for similarity."""
    centred = vectors - vectors[is_ordinary].mean(axis=0)
    variances, axes = np.linalg.eigh(centred[is_ordinary].T @ centred[is_ordinary])
    main = np.argsort(-variances)[:DIMENSIONS]
    spreads = variances[main].clip(min=_SMALLEST_VARIANCE) ** WHITENING_POWER
    return unit_rows(centred @ (axes[:, main] / spreads))


def _token_weights(is_ordinary: NDArray[np.bool_]) -> Floats:
    """Return a weight for each token that is lower the more common it is.

    Vocabularies are sorted by frequency, so Zipf's law gives each token's share of all text.
    """
    ranks = np.where(is_ordinary, np.cumsum(is_ordinary), 1)
    shares = 1 / (ranks + 1)
    shares /= shares[is_ordinary].sum()
    weights: Floats = (COMMON_SHARE / (COMMON_SHARE + shares)).astype(np.float32)
    return weights
