"""How much of one file has to go: all of it, some sections, or a field that points at the erased entry."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from vault_tools.erasure.contents import Content
from vault_tools.vault import layout
from vault_tools.vault.format import editing, markdown, sections
from vault_tools.vault.format.documents import Document

USED = f"{layout.RECORDS}/used/"

_POINTERS = ("supersedes", "evidence", "imported_from", "pwd", "branch")
# The words that the vault's own format puts into every file say nothing about its subject.
_BOOKKEEPING = re.compile(
    r"(?im)^source:(?: (?:cli|api|mcp|task|manual|import|codex|grok|claude-code)\s*$)?"
    r"|^(?:kind|created|date|confidentiality|confidence|valid_\w+|pinned|rejected|import_mark|commit"
    r"|original_revision|candidate_(?:id|action|base|digest)):.*|^(?:id|title|tags|aliases|check|evidence|imported_from|candidate_\w+):"
)
_LABEL = re.compile(r"(?im)^## (?:premise|guidance|why|what|instead of|user|assistant)\r?$")

Holds = Callable[[str], bool]


class Cut(NamedTuple):
    """`text` is what remains, or None. `parts` names what goes, where it is not everything."""

    text: str | None
    parts: tuple[str, ...] = ()


def is_derived(path: str) -> bool:
    """Candidates, runs, preferences and records are made from other entries, and may quote them."""
    return layout.area_of(path) in (layout.INBOX, layout.RECORDS, "runs") or bool(layout.preference_key(path))


def name_of(content: Content) -> str:
    """The words of its path that someone chose."""
    path = re.sub(r"^records/rejected/", "", content.path)
    chosen = path.partition("/")[2] if layout.area_of(path) != layout.UNFILED else path
    names = f"{chosen} {content.name}".replace("/preferences/", " ").replace("/", " ")
    return re.sub(r"(?i)\.md\b", "", names) + "\n"


def prose(text: str) -> str:
    return _LABEL.sub("", text)


def cut(content: Content, holds: Holds) -> Cut | None:
    """None if nothing in it is sought."""
    name, entry, text = name_of(content), content.document, content.text
    if entry is None or text is None:
        return Cut(None) if holds(name + content.readable) else None
    if content.path.startswith(USED):
        return _without(
            text,
            [(line.start, line.end, "a line") for line in markdown.prose_lines(text) if holds(line.text)],
        )
    pointers = {} if is_derived(content.path) else {key: entry.field(key) for key in _POINTERS}
    dropped = [key for key, value in pointers.items() if value and holds(value)]
    front = text[: entry.body_start]
    if front:
        front = editing.with_fields(front, {key: None for key, value in pointers.items() if value})
    head = name + _BOOKKEEPING.sub("", front)
    pieces = _pieces(entry, text)
    if content.path != layout.README:
        # A heading speaks for the whole file only where it is the single one at the top level.
        tops = [entry.title] if entry.kind == "conversation" else [p.title for p in pieces if p.level == 1]
        head += f"\n{tops[0]}\n" if len(tops) == 1 else "\n"
        if holds(head + (prose(entry.body) if len(pieces) < 2 else "")):
            return Cut(None)
    found = _without(text, _matching(pieces, text, lambda piece: holds(head + prose(piece))))
    if found and not re.sub(r"(?m)^#.*", "", (found.text or "")[entry.body_start :]).strip():
        return Cut(None)
    if dropped:
        remaining = editing.with_fields(found.text or "" if found else text, dict.fromkeys(dropped))
        return Cut(remaining, (*(found.parts if found else ()), *(f"the field {key}" for key in dropped)))
    return found


class _Piece(NamedTuple):
    start: int
    end: int
    title: str
    level: int = 0


def _pieces(entry: Document, text: str) -> list[_Piece]:
    """A conversation's turns, a long file's sections, and the paragraphs of a section that is long itself."""
    if entry.kind == "conversation":
        turns = [line for line in markdown.prose_lines(text, entry.body_start) if line.text.startswith("## ")]
        if turns:
            edges = pairwise([entry.body_start, *(turn.start for turn in turns), len(text)])
            return [_Piece(start, end, f"turn {number}") for number, (start, end) in enumerate(edges)]
    is_long = len(entry.body) > sections.LONG_CHARS and entry.kind in ("note", "conversation", "run")
    if len(entry.sections) < 2 and not is_long and entry.path != layout.README:
        return [_Piece(entry.body_start, len(text), entry.title)]
    pieces = []
    for block in sections.blocks(text, entry.body_start):
        if block.end - block.start <= sections.LONG_CHARS or block.is_lesson:
            pieces.append(_Piece(block.start, block.end, block.title or "a section", block.level))
            continue
        breaks = [gap.end() for gap in re.compile(r"\n\s*\n").finditer(text, block.start, block.end)]
        for start, end in pairwise([block.start, *breaks, block.end]):
            is_first = start == block.start and block.level > 0
            pieces.append(
                _Piece(start, end, block.title if is_first else "a paragraph", block.level * is_first)
            )
    return pieces


def _matching(pieces: list[_Piece], text: str, holds: Holds) -> list[tuple[int, int, str]]:
    """A heading that names the topic takes everything below it."""
    found, below = [], 0
    for start, end, title, level in pieces:
        below = 0 if 0 < level <= below else below
        if below or holds(text[start:end]):
            found.append((start, end, title))
            below = below or level * holds(title)
    return found


def _without(text: str, spans: list[tuple[int, int, str]]) -> Cut | None:
    if not spans:
        return None
    starts, ends = [0, *(end for _, end, _ in spans)], [*(start for start, _, _ in spans), len(text)]
    kept = "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return Cut(kept, tuple(dict.fromkeys(title for _, _, title in spans)))
