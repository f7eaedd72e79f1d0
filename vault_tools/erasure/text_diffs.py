"""Compares a text before and after an erasure, to find what stayed and which string was blanked."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from vault_tools.erasure import blanking
from vault_tools.erasure.criteria import BLANK

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(rf"{re.escape(BLANK)}|\w+|\W")


def common_text(one: str, other: str) -> str:
    """Return the lines that both texts have. Where either has a blank, return the words that both have."""
    return _common_pieces(one, other, _LINE, _common_words)


def blanked_strings(old: str, new: str) -> Iterator[str]:
    """Yield the first string that was blanked in each line of `old` to give a line of `new`."""
    old_lines = set(old.splitlines())
    new_lines = set(new.splitlines())
    lost_lines = sorted(old_lines - new_lines)
    for line in sorted(new_lines - old_lines):
        if BLANK not in line or line.strip() == BLANK:
            continue
        pattern = re.compile("(.+?)".join(map(re.escape, line.split(BLANK))))
        found = next(filter(None, map(pattern.fullmatch, lost_lines)), None)
        if found and blanking.is_distinctive(found[1]):
            yield found[1]


def _common_words(one: str, other: str) -> str:
    return _common_pieces(one, other, _WORD, lambda left, right: BLANK)


def _common_pieces(one: str, other: str, piece: re.Pattern[str], merge: Callable[[str, str], str]) -> str:
    """Keep the pieces that both texts have, and what `merge` makes of stretches that differ by a blank."""
    pieces = piece.findall(one)
    other_pieces = piece.findall(other)
    kept = []
    matcher = SequenceMatcher(a=pieces, b=other_pieces, autojunk=False)
    for change, start, end, other_start, other_end in matcher.get_opcodes():
        left = "".join(pieces[start:end])
        right = "".join(other_pieces[other_start:other_end])
        if change == "equal":
            kept.append(left)
        elif change == "replace" and BLANK in left + right:
            kept.append(merge(left, right))
    return "".join(kept)
