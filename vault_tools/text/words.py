"""Which scripts are written without spaces, and when two texts have the same wording."""

import re

# These two go inside a regular expression's brackets. They take milliseconds to compile,
# so compile such a pattern only when it is needed.
HAN = "\u3400-\u9fff\U00020000-\U000323af"
UNSPACED = (
    "\u0e01-\u0eff"  # Thai and Lao
    "\u3005\u3041-\u30fa\u30fc-\u30ff"  # kana
    "\uac00-\ud7a3"  # Hangul
    f"{HAN}"
)

_CODE_SPAN_OR_WORD = r"`[^`\n]*`|\S+"


def fit_pattern(pattern: str, text: str) -> str:
    """Return a pattern that matches `text` as `pattern` does, and is quick to compile if `text` is ASCII."""
    if text.isascii():
        return pattern.replace(HAN, HAN[0])
    return pattern


def normalized_wording(text: str) -> str:
    """Return a form that is equal for texts that differ only in spacing and in the case of plain words.

    Code stays exact.
    """
    text = text.strip().replace("\r\n", "\n")
    has_code_block = "\n " in text or "\n\t" in text or "```" in text
    if has_code_block:
        return text
    words = re.findall(_CODE_SPAN_OR_WORD, text.rstrip(".。"))
    return " ".join(map(_fold_plain_word, words))


def _fold_plain_word(word: str) -> str:
    if word.rstrip(".,;:!?").isalpha():
        return word.casefold()
    return word
