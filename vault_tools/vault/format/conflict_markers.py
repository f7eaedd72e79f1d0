"""Finds the markers that Git leaves in a file which it could not merge."""

import re

from vault_tools.vault import layout
from vault_tools.vault.format import markdown

ADVICE = "keep one side and remove the markers, or put an example of them in a code fence"

_OPENING = re.compile(r"^<{7} (?P<label>[^\r\n]*)", re.MULTILINE)
_CLOSING = "\n>>>>>>> "
# These record what was said or found, and that may be a conflict in some project.
_QUOTING_AREAS = ("conversations", "imports", "runs", layout.INBOX, layout.RECORDS)
# How `git stash pop` and an autostash label a conflict. It is no example, even inside a fence.
_STASH_LABEL = "Updated upstream"


def first_line(text: str) -> int | None:
    """Return the line on which the first conflict starts, wherever it stands, or None."""
    openings = _find_openings(text)
    return _line_of(text, openings[0]) if openings else None


def unresolved_line(path: str, text: str) -> int | None:
    """Return the line of the first conflict that is not quoted as an example, or None."""
    openings = _find_openings(text)
    if not openings or layout.area_of(path) in _QUOTING_AREAS:
        return None
    outside_fences = {line.start for line in markdown.prose_lines(text)}
    for opening in openings:
        if opening.start() in outside_fences or opening["label"] == _STASH_LABEL:
            return _line_of(text, opening)
    return None


def _find_openings(text: str) -> list[re.Match[str]]:
    last_closing = text.rfind(_CLOSING)
    if last_closing < 0:
        return []
    return list(_OPENING.finditer(text, 0, last_closing))


def _line_of(text: str, opening: re.Match[str]) -> int:
    return text.count("\n", 0, opening.start()) + 1
