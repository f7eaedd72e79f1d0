"""How much of one file has to go: all of it, some sections, or a field that points at the erased entry."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from vault_tools.erasure.contents import Content
from vault_tools.vault import layout
from vault_tools.vault.format import editing, markdown, sections
from vault_tools.vault.format.documents import Document

USAGE_RECORDS = f"{layout.RECORDS}/used/"
REJECTIONS = f"{layout.RECORDS}/rejected/"

# These fields name something else, so a match in one takes only the field.
_POINTERS = ("supersedes", "evidence", "imported_from", "pwd", "branch")
# The words that the vault's own format puts into every file say nothing about its subject.
_BOOKKEEPING = re.compile(
    r"(?im)^source:(?: (?:cli|api|mcp|task|manual|import|codex|grok|claude-code)\s*$)?"
    # Of these fields, the value goes too.
    r"|^(?:kind|created|date|confidentiality|confidence|valid_\w+|pinned|rejected|import_mark|commit"
    r"|original_revision|candidate_(?:id|action|base|digest)):.*"
    # Of these, only the name.
    r"|^(?:id|title|tags|aliases|when|check|evidence|imported_from|candidate_\w+):"
)
_LABEL = re.compile(r"(?im)^## (?:premise|guidance|why|what|instead of|user|assistant)\r?$")
_YAML_ESCAPE = re.compile(r"\\|''|\n\s")
_BLANK_LINES = re.compile(r"\n\s*\n")

# Says whether a text has what is being erased.
Matcher = Callable[[str], bool]


class Cut(NamedTuple):
    """What remains of a file: its `text`, or None. `parts` names what goes, where that is not everything."""

    text: str | None
    parts: tuple[str, ...] = ()


WHOLE_FILE = Cut(None)


class _Piece(NamedTuple):
    """A stretch of a file that can go by itself. `level` is that of its heading, or 0 if it has none."""

    start: int
    end: int
    title: str
    level: int = 0


def find_cut(content: Content, matches: Matcher) -> Cut | None:
    """Return the smallest cut that takes every match out of a file, or None if it has none."""
    entry = content.document
    text = content.text
    if entry is None or text is None:
        return WHOLE_FILE if matches(name_words(content) + content.readable) else None
    if content.path.startswith(USAGE_RECORDS):
        lines = [line for line in markdown.prose_lines(text) if matches(line.text)]
        return _cut_out(text, [_Piece(start=line.start, end=line.end, title="a line") for line in lines])
    pointers = _pointers(content.path, entry)
    cut = _cut_body(content, entry, text, pointers, matches)
    if cut == WHOLE_FILE:
        return cut
    fields = [name for name, value in pointers.items() if matches(value)]
    if not fields:
        return cut
    cut = cut or Cut(text)
    return Cut(
        text=editing.with_fields(cut.text or "", dict.fromkeys(fields)),
        parts=(*cut.parts, *(f"the field {name}" for name in fields)),
    )


def texts_of_pieces(content: Content) -> list[str]:
    """Return the text of each turn, section or paragraph of a file that can go by itself."""
    text = content.text or ""
    if content.document is None:
        return [text]
    return [text[piece.start : piece.end] for piece in _split(content.document, text)]


def is_derived(path: str) -> bool:
    """Return whether a file is made from other entries, and so may quote them."""
    return layout.area_of(path) in (layout.INBOX, layout.RECORDS, "runs") or bool(layout.preference_key(path))


def name_words(content: Content) -> str:
    """Return a line with those words of a file's path that someone chose."""
    path = content.path.removeprefix(REJECTIONS)
    if layout.area_of(path) != layout.UNFILED:
        _, _, path = path.partition("/")
    words = f"{path} {content.name}".replace("/preferences/", " ").replace("/", " ")
    return re.sub(r"(?i)\.md\b", "", words) + "\n"


def escaped_fields(content: Content, without: Collection[str] = ()) -> str:
    """Return the values of the fields that YAML's escapes or folded lines spell otherwise in the file."""
    text = content.text or ""
    front, _, _ = text.partition("\n---")
    if not _YAML_ESCAPE.search(front) or content.document is None:
        return ""
    values = [content.document.field(name) or "" for name in content.document.fields if name not in without]
    return "".join(f"{value}\n" for value in values if value not in text)


def without_labels(text: str) -> str:
    """Return `text` without the headings that every entry of its kind has."""
    return _LABEL.sub("", text)


def _pointers(path: str, entry: Document) -> dict[str, str]:
    """Return the entry's fields that point elsewhere. A derived file has none: it goes with its source."""
    if is_derived(path):
        return {}
    values = {name: entry.field(name) for name in _POINTERS}
    return {name: value for name, value in values.items() if value}


def _cut_body(
    content: Content, entry: Document, text: str, pointers: dict[str, str], matches: Matcher
) -> Cut | None:
    """Cut out the pieces that match, each read together with the file's name, fields and title."""
    front = text[: entry.body_start]
    if front:
        front = editing.with_fields(front, dict.fromkeys(pointers))
    head = name_words(content) + _BOOKKEEPING.sub("", front) + escaped_fields(content, without=pointers)
    pieces = _split(entry, text)
    if content.path != layout.README:
        head += _title_line(entry, pieces)
        undivided_body = without_labels(entry.body) if len(pieces) < 2 else ""
        if matches(head + undivided_body):
            return WHOLE_FILE
    cut = _cut_out(text, _matching_pieces(pieces, text, lambda piece: matches(head + without_labels(piece))))
    if cut and _has_only_headings((cut.text or "")[entry.body_start :]):
        return WHOLE_FILE
    return cut


def _title_line(entry: Document, pieces: list[_Piece]) -> str:
    """Return the heading that speaks for the whole file: a chat's title, or the single top-level one."""
    if entry.kind == "conversation":
        return f"\n{entry.title}\n"
    titles = [piece.title for piece in pieces if piece.level == 1]
    if len(titles) == 1:
        return f"\n{titles[0]}\n"
    return "\n"


def _has_only_headings(body: str) -> bool:
    return not re.sub(r"(?m)^#.*", "", body).strip()


def _split(entry: Document, text: str) -> list[_Piece]:
    """Split a chat into turns and a long file into sections. Any other file is one piece."""
    if entry.kind == "conversation" and (turns := markdown.subsections(text, entry.body_start)):
        edges = pairwise([entry.body_start, *(turn.start for turn in turns), len(text)])
        return [_Piece(start=start, end=end, title=f"turn {n}") for n, (start, end) in enumerate(edges)]
    is_long = len(entry.body) > sections.LONG_CHARS and entry.kind in ("note", "conversation", "run")
    if len(entry.sections) < 2 and not is_long and entry.path != layout.README:
        return [_Piece(start=entry.body_start, end=len(text), title=entry.title)]
    pieces = []
    for block in sections.blocks(text, entry.body_start):
        section = _Piece(start=block.start, end=block.end, title=block.title, level=block.level)
        if block.end - block.start > sections.LONG_CHARS and not block.is_lesson:
            pieces += _paragraphs(section, text)
        else:
            pieces.append(section._replace(title=block.title or "a section"))
    return pieces


def _paragraphs(section: _Piece, text: str) -> list[_Piece]:
    """Split a long section at its blank lines. The first paragraph keeps the section's heading."""
    breaks = [gap.end() for gap in _BLANK_LINES.finditer(text, section.start, section.end)]
    edges = pairwise([section.start, *breaks, section.end])
    paragraphs = [_Piece(start=start, end=end, title="a paragraph") for start, end in edges]
    if section.level:
        paragraphs[0] = paragraphs[0]._replace(title=section.title, level=section.level)
    return paragraphs


def _matching_pieces(pieces: list[_Piece], text: str, matches: Matcher) -> list[_Piece]:
    """Return the pieces that match, and everything below a heading that matches."""
    found = []
    matched_level = 0
    for piece in pieces:
        if 0 < piece.level <= matched_level:
            matched_level = 0
        if matched_level:
            found.append(piece)
        elif matches(text[piece.start : piece.end]):
            found.append(piece)
            if matches(piece.title):
                matched_level = piece.level
    return found


def _cut_out(text: str, pieces: list[_Piece]) -> Cut | None:
    if not pieces:
        return None
    kept = []
    position = 0
    for piece in pieces:
        kept.append(text[position : piece.start])
        position = piece.end
    kept.append(text[position:])
    return Cut(text="".join(kept), parts=tuple(dict.fromkeys(piece.title for piece in pieces)))
