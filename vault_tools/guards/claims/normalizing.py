"""Rewrites a text so that there are fewer ways to say the same thing."""

import re
import unicodedata
from typing import NamedTuple

from vault_tools.guards.claims.word_forms import split_at_dashes


class _Rewrite(NamedTuple):
    """A pattern and its replacement."""

    pattern: str
    replacement: str
    # Text that every match has, in lower case. Looking for it is far quicker than trying the pattern.
    needs: str = ""


# They apply in order.
_REWRITES = (
    _Rewrite("’", "'", needs="’"),
    _Rewrite(r"(?i)(?<=\bdo)nt\b", " not", needs="dont"),
    _Rewrite(r"(?i)\b(?:can't|won't|shan't)|n't\b", " not", needs="n't"),
    # Other contractions, and Markdown's emphasis and line marks.
    _Rewrite(r"(?im)'(?:s|re|ve|ll|d|m)\b|\*\*|^\s*(?:[-*+#>]+|\d+\.)\s", " "),
    _Rewrite(r"(?i)(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(?=\d)", "port ", needs=":"),
    # Dots keep a cloud region such as us-east-1 in one piece.
    _Rewrite(r"\b([a-z]{2})-([a-z]{4,9})-(\d)\b", r"\1.\2.\3", needs="-"),
    _Rewrite(">=", " at least ", needs=">="),
    _Rewrite("<=", " at most ", needs="<="),
    _Rewrite(r"(?<=\d)\+", " or more", needs="+"),
    _Rewrite("-only", "only", needs="-only"),
    # A move from one thing to another is a choice of the second.
    _Rewrite(
        r"(?i)\b(?:mov|migrat|switch|chang)ed\b([^.;]{0,60}?) from ([^.;]{1,30}?) to ([^\s,;]*\w)",
        r"\1 on \3 instead of \2",
        needs="from",
    ),
    _Rewrite(r"(?i)\breplaced? ([^.;]{1,30}?) with ([^\s,;]*\w)", r"use \2 instead of \1,", needs="replace"),
    _Rewrite(r"从([^,。]{1,20}?)(?:迁移|切换|改|换)(?:到|为|成)([^,。]{1,20})", r"用\2而不是\1", needs="从"),
)


def normalize(text: str) -> str:
    """Return a text with its contractions, signs and hyphenated words spelled out."""
    text = unicodedata.normalize("NFKC", text)
    lowered = text.lower()
    for pattern, replacement, needs in _REWRITES:
        if needs in lowered:
            text = re.sub(pattern, replacement, text)
            lowered = text.lower()
    return split_at_dashes(text)
