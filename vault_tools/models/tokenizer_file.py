"""A model's tokenizer file: which scripts it knows, and the part of it that a few texts need."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

# An English vocabulary holds a few hundred stray Chinese or Cyrillic letters, and no meaning for them.
PIECES_IN_A_KNOWN_SCRIPT = 1000
# A stray letter stands alone. A script with fewer pieces, such as katakana, is known by its longer ones.
LONG_PIECES_IN_A_KNOWN_SCRIPT = 50
# WordPiece gives up on a longer word.
LONGEST_PIECE = 100
# A shorter piece at the start of a word is a fragment, and says nothing of its meaning.
SHORTEST_STEM = 4

_NON_LATIN_LETTER = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
# A run without ASCII punctuation or spaces, or one punctuation mark, which always stands alone.
_BERT_WORD = r"[^\x00-/:-`{-\x7f]+|\S"
# What WordPiece and SentencePiece put before a piece, to say where in a word it stands.
_PIECE_PREFIXES = "#\u2581"
# The long vowel mark of kana, and the mark that repeats a Chinese character.
_SCRIPTS_OF_MARKS = {"KATAKANA-HIRAGANA": "KATAKANA", "IDEOGRAPHIC": "CJK"}
# Control, format and private-use characters, and accents.
_CATEGORIES_BERT_DROPS = ("Cc", "Cf", "Co", "Mn")


class Narrowed(NamedTuple):
    """A tokenizer file with fewer pieces, and the id that each of them has in the whole one."""

    source: str
    original_ids: list[int]


class Vocabulary:
    """The contents of a tokenizer.json."""

    # Whether `read_source` gives every piece.
    has_whole_source = True

    def __init__(self, source: str) -> None:
        self._source = source
        self.spec = json.loads(source)
        self._model = self.spec["model"]

    def read_source(self) -> str:
        """Return the text of the tokenizer file."""
        return self._source

    @property
    def spells_by_letter(self) -> bool:
        """Whether single letters are only a fallback, as in WordPiece, and not ranked among the words."""
        return bool(self._model["type"] == "WordPiece")

    def pieces(self) -> list[str]:
        """Return every piece, in the order of its id."""
        pieces = self._model["vocab"]
        if isinstance(pieces, dict):
            return sorted(pieces, key=pieces.__getitem__)
        return [piece for piece, _score in pieces]

    def readable(self, text: str) -> str:
        """Return `text` with a space for each letter of a script that the model does not know."""
        if text.isascii():
            return text
        without_surrogates = text.encode(errors="replace").decode()
        return _NON_LATIN_LETTER.sub(self._keep_if_known, unicodedata.normalize("NFKC", without_surrogates))

    def coverage(self, text: str) -> float:
        """Return the share of `text` that is in scripts that the model knows."""
        whole = _letter_bytes(unicodedata.normalize("NFKC", text))
        if not whole:
            return 1.0
        return _letter_bytes(self.readable(text)) / whole

    def has_whole(self, word: str) -> bool:
        """Return whether each part of `word` is one piece, or a sizeable one and an ending."""
        if not self.spells_by_letter:
            return True
        return all(map(self._is_piece_or_inflection, re.findall(r"[a-z0-9]+", _normalize_as_bert(word))))

    def narrow(self, texts: Sequence[str]) -> Narrowed | None:
        """Return a small tokenizer that splits `texts` as the whole one does.

        Building the whole one takes longer than the rest of a search. None if its kind is not understood.
        """
        if not self.is_uncased_bert:
            return None
        added = self.spec["added_tokens"]
        markers = {self._model["unk_token"], *(token["content"] for token in added)}
        prefix = self._model["continuing_subword_prefix"]
        possible = _possible_pieces(_normalize_as_bert(" ".join(texts)))
        ids = self._find_ids([*markers, *possible, *(prefix + piece for piece in possible)])
        if not markers <= ids.keys():
            return None

        new_ids = {piece: number for number, piece in enumerate(sorted(ids))}
        spec = self.spec | {
            "model": self._model | {"vocab": new_ids},
            "added_tokens": [token | {"id": new_ids[token["content"]]} for token in added],
            # Wrapped, it gets the general tokenizer; the fast one spends 30 ms on tables before it starts.
            "normalizer": {"type": "Sequence", "normalizers": [self.spec["normalizer"]]},
            "post_processor": None,
            "padding": None,
        }
        return Narrowed(source=json.dumps(spec), original_ids=[ids[piece] for piece in new_ids])

    def _find_ids(self, texts: Collection[str]) -> dict[str, int]:
        """Return the id of each of the texts that is a piece of this WordPiece vocabulary."""
        ids = self._model["vocab"]
        return {text: ids[text] for text in texts if text in ids}

    def _keep_if_known(self, letter: re.Match[str]) -> str:
        return letter[0] if _script(letter[0]) in self.known_scripts else " "

    def _is_piece_or_inflection(self, word: str) -> bool:
        if self._find_ids([word]):
            return True
        prefix = self._model.get("continuing_subword_prefix")
        stems = self._find_ids([word[:cut] for cut in range(SHORTEST_STEM, min(len(word), LONGEST_PIECE))])
        return bool(self._find_ids([prefix + word.removeprefix(stem) for stem in stems]))

    @property
    def is_uncased_bert(self) -> bool:
        """Whether the tokenizer prepares text as `_normalize_as_bert` and `_BERT_WORD` do."""
        normalizer = self.spec.get("normalizer") or {}
        pre_tokenizer = self.spec.get("pre_tokenizer") or {}
        return bool(
            self._model["type"] == "WordPiece"
            and pre_tokenizer.get("type") == "BertPreTokenizer"
            and normalizer.get("type") == "BertNormalizer"
            and normalizer.get("lowercase")
            and normalizer.get("strip_accents") is not False
            and normalizer.get("clean_text")
        )

    @cached_property
    def known_scripts(self) -> set[str]:
        """The scripts, besides Latin, that the model was trained on."""
        if self._model["type"] == "BPE":
            # Its pieces are bytes, which say nothing about scripts.
            return set()
        pieces = [piece for piece in self.pieces() if not piece.isascii()]
        long_pieces = [piece for piece in pieces if len(piece.lstrip(_PIECE_PREFIXES)) > 1]
        large_scripts = _scripts_with(PIECES_IN_A_KNOWN_SCRIPT, pieces)
        return large_scripts | _scripts_with(LONG_PIECES_IN_A_KNOWN_SCRIPT, long_pieces)


def _scripts_with(least: int, pieces: list[str]) -> set[str]:
    """Return the scripts in which at least that many of the pieces end."""
    piece_counts: Counter[str] = Counter()
    for letter, count in Counter(piece[-1] for piece in pieces).items():
        piece_counts[_script(letter)] += count
    return {script for script, count in piece_counts.items() if count >= least}


def _script(letter: str) -> str:
    """Return the first word of the letter's Unicode name, such as CYRILLIC or CJK."""
    first_word = unicodedata.name(letter, "?").partition(" ")[0]
    return _SCRIPTS_OF_MARKS.get(first_word, first_word)


def _letter_bytes(text: str) -> int:
    """Count the letters by their bytes: one Chinese character says about as much as three Latin letters."""
    return len("".join(filter(str.isalpha, text)).encode())


def _possible_pieces(text: str) -> set[str]:
    """Return every stretch of `text` that could be one piece."""
    pieces: set[str] = set()
    for word in set(re.findall(_BERT_WORD, text)):
        for start in range(len(word)):
            last_end = min(len(word), start + LONGEST_PIECE)
            pieces.update(word[start:end] for end in range(start + 1, last_end + 1))
    return pieces


def _normalize_as_bert(text: str) -> str:
    """Return what BERT's normalizer makes of `text`."""
    kept = []
    for character in unicodedata.normalize("NFD", text):
        if character in "\t\n\r":
            kept.append(" ")
        elif character != "\ufffd" and unicodedata.category(character) not in _CATEGORIES_BERT_DROPS:
            kept.append(character.lower())
    return "".join(kept)
