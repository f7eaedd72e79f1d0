"""Finds and masks credentials and identity numbers in text."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from vault_tools.vault.secrets import identity_numbers, patterns
from vault_tools.vault.secrets.patterns import Pattern
from vault_tools.vault.secrets.spans import Span, merge_overlapping


class Secret(NamedTuple):
    """A secret that was found. Lines count from 1."""

    kind: str
    line: int
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """Return every secret in the text, in order and without overlaps."""
    secrets = []
    line = 1
    counted_to = 0
    for span in _find_spans(text, patterns.SECRETS):
        line += text.count("\n", counted_to, span.start)
        counted_to = span.start
        secrets.append(Secret(kind=span.kind, line=line, start=span.start, end=span.end))
    return secrets


def mask_secrets(text: str, personal: Collection[str] = ()) -> str:
    """Replace each secret with its kind, and also what `personal` names: "email", "phone"."""
    personal_patterns = [pattern for name, pattern in patterns.PERSONAL.items() if name in personal]
    pieces = []
    copied_to = 0
    for span in _find_spans(text, [*patterns.SECRETS, *personal_patterns]):
        pieces.append(text[copied_to : span.start])
        pieces.append(f"[masked {span.kind}]")
        copied_to = span.end
    pieces.append(text[copied_to:])
    return "".join(pieces)


def has_personal_data(text: str, kind: str) -> bool:
    """Return whether the text holds an "email" or a "phone"."""
    return any(_match_patterns(text, [patterns.PERSONAL[kind]]))


def _find_spans(text: str, wanted: Iterable[Pattern]) -> list[Span]:
    return merge_overlapping([*_match_patterns(text, wanted), *identity_numbers.find(text)])


def _match_patterns(text: str, wanted: Iterable[Pattern]) -> Iterator[Span]:
    lowered = text.lower()
    for pattern in wanted:
        if not any(cue in lowered for cue in pattern.cues):
            continue
        # ASCII word boundaries, because Chinese puts no space before a token.
        for match in re.finditer(pattern.regex, text, re.ASCII):
            if pattern.is_real(match):
                start, end = match.span(match.lastgroup or 0)
                yield Span(start=start, end=end, kind=pattern.kind)
