"""Tells whether a text to remember is only a liking for one style of output."""

from vault_tools.learning.preferences.sentences import normalize, split_sentences
from vault_tools.learning.preferences.statements import signals_in
from vault_tools.learning.preferences.word_lists import has_cue

# A longer text says more than the style, and that would be lost when the next value replaces it.
_MAX_BYTES = 60


def find_style_key(text: str) -> str | None:
    """Return the key, such as output:style, of one short sentence like "I prefer concise answers"."""
    if len(text.encode()) > _MAX_BYTES or len(list(split_sentences(text))) != 1:
        return None
    if not has_cue("taste", normalize(text)):
        return None
    match signals_in(text):
        case [signal] if signal.basis == "statement" and signal.key.startswith("output:"):
            return signal.key
    return None
