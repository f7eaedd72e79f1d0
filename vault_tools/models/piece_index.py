"""A sorted index of a tokenizer's pieces, so that a search reads only those that it needs.

A multilingual tokenizer has half a million pieces, and building all of it takes seconds and a gigabyte.
The index has `pieces` as sorted rows of bytes, their `ids`, and a JSON `summary`. That of a Unigram
tokenizer also has `scores`, by id.
"""

import json
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vault_tools.models.tensor_file import UNREADABLE, Tensors, map_tensors
from vault_tools.models.tokenizer_file import Narrowed, Vocabulary

# An index of another format is made again.
_FORMAT = 1


class _IndexedVocabulary(Vocabulary):
    """A vocabulary whose pieces are in an index, and not in its `spec`."""

    def __init__(self, index: Tensors) -> None:
        self._summary = json.loads(index["summary"].tobytes())
        super().__init__(self._summary["source"])
        self.known_scripts = set(self._summary["scripts"])
        self._pieces = index["pieces"].view(f"S{index['pieces'].shape[1]}")[:, 0]
        self._ids = index["ids"]

    def _find_rows(self, texts: Collection[str]) -> list[int]:
        """Return for each text the row of the first piece that does not sort before it, or the last row."""
        keys = np.array([text.encode() for text in texts], self._pieces.dtype)
        rows: list[int] = self._pieces.searchsorted(keys).clip(max=len(self._pieces) - 1).tolist()
        return rows


class _IndexedWordPiece(_IndexedVocabulary):
    """A WordPiece vocabulary, whose tokenizer file is read only for long texts."""

    def __init__(self, index: Tensors, tokenizer: Path) -> None:
        super().__init__(index)
        self._file = tokenizer

    def read_source(self) -> str:
        return self._file.read_text(encoding="utf-8")

    def _find_ids(self, texts: Collection[str]) -> dict[str, int]:
        rows = self._find_rows(texts)
        nearest = zip(texts, self._pieces[rows].tolist(), self._ids[rows].tolist(), strict=True)
        return {text: number for text, piece, number in nearest if piece == text.encode()}


class _IndexedUnigram(_IndexedVocabulary):
    """A Unigram vocabulary whose source has only the pieces that every text needs."""

    has_whole_source = False

    def __init__(self, index: Tensors) -> None:
        super().__init__(index)
        self._base_ids: list[int] = self._summary["base_ids"]
        self._scores = index["scores"]

    def narrow(self, texts: Sequence[str]) -> Narrowed:
        words = {word for text in texts for word in self._split_words(text)}
        found = self._find_pieces(words)
        for piece, _score in self._model["vocab"]:
            found.pop(piece, None)
        ids = list(found.values())
        vocab = [*self._model["vocab"], *zip(found, self._scores[ids].tolist(), strict=True)]
        spec = self.spec | {"model": self._model | {"vocab": vocab}}
        return Narrowed(source=json.dumps(spec), original_ids=self._base_ids + ids)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.read_source())

    def _split_words(self, text: str) -> Iterator[str]:
        """Yield the stretches that the tokenizer cuts into pieces. A marker such as `<s>` ends one."""
        markers = "|".join(re.escape(token["content"]) for token in self.spec["added_tokens"])
        for part in re.split(markers, text) if markers else [text]:
            normalized = self._tokenizer.normalizer.normalize_str(part)
            for word, _span in self._tokenizer.pre_tokenizer.pre_tokenize_str(normalized):
                yield word

    def _find_pieces(self, words: set[str]) -> dict[str, int]:
        """Return the id of every piece that occurs in the words.

        A stretch grows by a letter at a time, for as long as some piece starts with it.
        """
        found = {}
        starts = [(word, start) for word in words for start in range(len(word))]
        length = 0
        while starts:
            length += 1
            stretches = sorted({word[start : start + length] for word, start in starts})
            prefixes = set()
            for stretch, row in zip(stretches, self._find_rows(stretches), strict=True):
                next_piece = self._pieces[row].decode()
                if next_piece == stretch:
                    found[stretch] = int(self._ids[row])
                if next_piece.startswith(stretch):
                    prefixes.add(stretch)
            starts = [
                (word, start)
                for word, start in starts
                if start + length < len(word) and word[start : start + length] in prefixes
            ]
        return found


def open_vocabulary(tokenizer: Path, index_folder: Path) -> Vocabulary:
    """Return a tokenizer file's vocabulary. One of a usual kind is indexed on first use."""
    status = tokenizer.stat()
    stamp = np.array([_FORMAT, status.st_size, status.st_mtime_ns], np.int64)
    file = index_folder / f"{zlib.crc32(bytes(tokenizer)):08x}.safetensors"
    with suppress(*UNREADABLE):
        index = map_tensors(file)
        if np.array_equal(index["stamp"], stamp):
            return _open_index(index, tokenizer)

    vocabulary = Vocabulary(tokenizer.read_text(encoding="utf-8"))
    if vocabulary.is_uncased_bert:
        index = _index_word_piece(vocabulary)
    elif _is_plain_unigram(vocabulary.spec):
        index = _index_unigram(vocabulary)
    else:
        return vocabulary
    _save(index | {"stamp": stamp}, file)
    return _open_index(index, tokenizer)


def _open_index(index: Tensors, tokenizer: Path) -> Vocabulary:
    if "scores" in index:
        return _IndexedUnigram(index)
    return _IndexedWordPiece(index, tokenizer)


def _is_plain_unigram(spec: dict[str, Any]) -> bool:
    """Return whether the tokenizer is SentencePiece's usual kind, whose pieces are all stretches of text."""
    model = spec["model"]
    if model["type"] != "Unigram" or model.get("byte_fallback") or model.get("unk_id") is None:
        return False
    markers_are_pieces = all(token["id"] < len(model["vocab"]) for token in spec["added_tokens"])
    return bool(markers_are_pieces and spec.get("normalizer") and spec.get("pre_tokenizer"))


def _index_word_piece(vocabulary: Vocabulary) -> Tensors:
    model = vocabulary.spec["model"]
    without_pieces = vocabulary.spec | {"model": model | {"vocab": {}}}
    summary = {"source": json.dumps(without_pieces), "scripts": sorted(vocabulary.known_scripts)}
    return _build_index(model["vocab"], summary)


def _index_unigram(vocabulary: Vocabulary) -> Tensors:
    vocab = vocabulary.spec["model"]["vocab"]
    ids = {piece: number for number, (piece, _score) in enumerate(vocab)}
    scores = np.array([score for _piece, score in vocab], np.float64)
    summary = _summarize_unigram(vocabulary, rarest_id=int(scores.argmin()))
    return _build_index(ids, summary) | {"scores": scores}


def _build_index(ids: dict[str, int], summary: dict[str, Any]) -> Tensors:
    # Text sorts as its UTF-8 bytes do.
    pieces = sorted(ids)
    return {
        "pieces": np.array([piece.encode() for piece in pieces]).view(np.uint8).reshape(len(pieces), -1),
        "ids": np.array([ids[piece] for piece in pieces], np.int32),
        "summary": np.frombuffer(json.dumps(summary).encode(), np.uint8),
    }


def _summarize_unigram(vocabulary: Vocabulary, rarest_id: int) -> dict[str, Any]:
    """Return the known scripts, and a tokenizer file with only the pieces that every text needs.

    Those are the markers, and the rarest piece, from which an unknown letter gets its score.
    """
    spec = vocabulary.spec
    model = spec["model"]
    base_ids = sorted({model["unk_id"], rarest_id, *(token["id"] for token in spec["added_tokens"])})
    vocab = [model["vocab"][number] for number in base_ids]
    base = spec | {
        "model": model | {"vocab": vocab, "unk_id": base_ids.index(model["unk_id"])},
        "added_tokens": [token | {"id": base_ids.index(token["id"])} for token in spec["added_tokens"]],
        "post_processor": None,
        "padding": None,
    }
    return {"source": json.dumps(base), "base_ids": base_ids, "scripts": sorted(vocabulary.known_scripts)}


def _save(index: Tensors, file: Path) -> None:
    from safetensors.numpy import save

    from vault_tools.vault.private_files import write_private

    # An index that cannot be written is used from memory.
    with suppress(OSError):
        write_private(file, save(index))
