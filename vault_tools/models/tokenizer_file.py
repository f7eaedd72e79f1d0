"""A model's tokenizer file: which scripts it knows, and the part of it that a few texts need."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

# An English vocabulary holds a few hundred stray Chinese or Cyrillic letters, and no meaning for them.
PIECES_IN_A_KNOWN_SCRIPT = 1000
LONGEST_PIECE = 100
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")


class Vocabulary:
    def __init__(self, source: str) -> None:
        self.source = source
        self._spec = json.loads(source)
        self._model = self._spec["model"]

    @property
    def spells_by_letter(self) -> bool:
        """Whether single letters are only a fallback, as in WordPiece, and not ranked among the words."""
        return bool(self._model["type"] == "WordPiece")

    def pieces(self) -> list[str]:
        """Every piece, in the order of its id."""
        pieces = self._model["vocab"]
        if isinstance(pieces, dict):
            return sorted(pieces, key=pieces.__getitem__)
        return [piece for piece, _ in pieces]

    def readable(self, text: str) -> str:
        """`text` without the letters of scripts that the model does not know."""
        if text.isascii():
            return text
        text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())
        return _BEYOND_LATIN.sub(
            lambda letter: letter[0] if _script(letter[0]) in self._scripts else " ", text
        )

    def coverage(self, text: str) -> float:
        whole = _amount(unicodedata.normalize("NFKC", text))
        return _amount(self.readable(text)) / whole if whole else 1.0

    def has_whole(self, word: str) -> bool:
        """Whether each part of `word` is one piece, or a sizeable one and an ending."""
        pieces, prefix = self._model["vocab"], self._model.get("continuing_subword_prefix")
        return not self.spells_by_letter or all(
            part in pieces
            or any(part[:i] in pieces and prefix + part[i:] in pieces for i in range(4, len(part)))
            for part in re.findall(r"[a-z0-9]+", _folded(word))
        )

    def narrowed(self, texts: Sequence[str]) -> tuple[str, list[int]] | None:
        """A tokenizer that splits `texts` as the whole one does, and the original ids of its pieces.

        Building the whole one takes longer than the rest of a search. None if its kind is not understood.
        """
        if not self._is_uncased_bert:
            return None
        ids, prefix = self._model["vocab"], self._model["continuing_subword_prefix"]
        added = self._spec["added_tokens"]
        wanted = {self._model["unk_token"], *(token["content"] for token in added)}
        if not wanted <= ids.keys():
            return None
        spans = _spans(_folded(" ".join(texts)))
        wanted.update(ids.keys() & spans, ids.keys() & {prefix + span for span in spans})
        renumbered = {piece: number for number, piece in enumerate(sorted(wanted))}
        spec = self._spec | {
            "model": self._model | {"vocab": renumbered},
            "added_tokens": [token | {"id": renumbered[token["content"]]} for token in added],
            # Wrapped, it gets the general tokenizer; the fast one spends 30 ms on tables before it starts.
            "normalizer": {"type": "Sequence", "normalizers": [self._spec["normalizer"]]},
            "post_processor": None,
            "padding": None,
        }
        return json.dumps(spec), [ids[piece] for piece in renumbered]

    @property
    def _is_uncased_bert(self) -> bool:
        normalizer, splitter = (self._spec.get(step) or {} for step in ("normalizer", "pre_tokenizer"))
        kinds = (self._model["type"], normalizer.get("type"), splitter.get("type"))
        folds = normalizer.get("lowercase") and normalizer.get("strip_accents") is not False
        is_bert = kinds == ("WordPiece", "BertNormalizer", "BertPreTokenizer")
        return bool(is_bert and folds and normalizer.get("clean_text"))

    @cached_property
    def _scripts(self) -> set[str]:
        pieces = self._model["vocab"]
        names = pieces if isinstance(pieces, dict) else (piece for piece, _ in pieces)
        if self._model["type"] == "BPE":  # its pieces are bytes, which say nothing about scripts
            return set()
        counts: Counter[str] = Counter()
        for letter, count in Counter(name[-1] for name in names if not name.isascii()).items():
            counts[_script(letter)] += count
        return {script for script, count in counts.items() if count >= PIECES_IN_A_KNOWN_SCRIPT}


def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").partition(" ")[0]


def _amount(text: str) -> int:
    """Letters, by their bytes: one Chinese character says about as much as three Latin letters."""
    return len("".join(filter(str.isalpha, text)).encode())


def _spans(text: str) -> set[str]:
    """Every stretch of `text` that could be one piece. ASCII punctuation always stands alone."""
    words = set(re.findall(r"[^\x00-/:-`{-\x7f]+|\S", text))
    return {
        word[start:end]
        for word in words
        for start in range(len(word))
        for end in range(start + 1, min(len(word), start + LONGEST_PIECE) + 1)
    }


def _folded(text: str) -> str:
    """What BERT's normalizer makes of `text`."""
    dropped = ("Cc", "Cf", "Co", "Mn")
    letters = (" " if letter in "\t\n\r" else letter for letter in unicodedata.normalize("NFD", text))
    return "".join(
        letter.lower()
        for letter in letters
        if letter != "\ufffd" and unicodedata.category(letter) not in dropped
    )
