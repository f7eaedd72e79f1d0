"""Finds the lessons, and their premise, guidance and why, in a body however it was typed.

`blocks` cuts a body at its headings and labels. `split` then decides which blocks are sections of their own.
"""

import hashlib
import re
from typing import NamedTuple

from vault_tools.text.display import one_line
from vault_tools.text.words import normalized_wording
from vault_tools.vault import limits
from vault_tools.vault.format import labels, markdown

# A note, conversation or run that is longer than this is found by section.
LONG_CHARS = 4_000
THE_REST = "The rest of the file"

_KINDS_SPLIT_WHEN_LONG = ("note", "conversation", "run")
# One lesson may stand below the file's title and a heading of its own. More headings are its neighbours.
_HEADINGS_OF_ONE_LESSON = 2
# Fingerprints name the records of rejected candidates, so their size is part of the format.
_FINGERPRINT_BYTES = 10
# How far above a line the paragraph before it is looked for, which keeps a long part linear.
_LOOK_BACK_CHARS = 200
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,})$")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_BLANK_LINE_AT_END = re.compile(r"\n[ \t\r]*\n\Z")
_CONTINUES_PARAGRAPH = re.compile(r"[ \t>]|[-*+] |\d+[.)] ")


class Part(NamedTuple):
    """One labelled value. `start` and `end` bound it in the file's text, without its label."""

    value: str
    start: int
    end: int


class Section(NamedTuple):
    """A whole entry (`name` is None), or one piece of a long or many-lesson file."""

    name: str | None
    title: str
    kind: str
    start: int
    end: int
    check: str | None
    parts: dict[str, Part]
    fingerprint: str


class _OpenPart(NamedTuple):
    """A part whose label has been read, and whose end is not yet known."""

    name: str
    value_start: int


class Block:
    """A heading, or a first label, and everything up to the next one.

    `level` is that of its heading, and `label_level` that of its first label. Both are 0 for no heading.
    """

    def __init__(self, start: int, title: str = "", level: int = 0) -> None:
        self.start = start
        self.end = start
        self.title = title
        self.level = level
        self.parts: dict[str, Part] = {}
        self.label_level = 0
        self._open: _OpenPart | None = None

    @property
    def is_lesson(self) -> bool:
        """Whether it has guidance, and a premise or a reason."""
        return "guidance" in self.parts and ("premise" in self.parts or "why" in self.parts)

    def has_part(self, name: str) -> bool:
        """Return whether a label for this part has been read."""
        return name in self.parts or (self._open is not None and self._open.name == name)

    def takes_as_text(self, level: int, label: labels.Label | None) -> bool:
        """Return whether a line with this heading level and label is only text of the open part.

        Below `## Guidance`, a deeper heading or a line that starts with "Why:" is that part's own text.
        """
        if not self.label_level:
            return False
        if level:
            return level > self.label_level
        return label is None or label.part != "check"

    def open_part(self, text: str, line: markdown.Line, level: int, label: labels.Label) -> None:
        """End the open part above `line`, and start the one that its label names."""
        if self._open is None:
            self.label_level = level
        self._close_part(text, line.start)
        self._open = _OpenPart(name=label.part, value_start=line.start + label.end)

    def finish(self, text: str, end: int) -> "Block | None":
        """End the block at `end`. Return what follows its last part, if that is plainly something else."""
        part_end, rest_is_separate = self._find_end_of_last_part(text, end)
        self._close_part(text, part_end)
        if not rest_is_separate:
            self.end = end
            return None
        self.end = part_end
        rest = Block(part_end)
        rest.end = end
        return rest

    def _find_end_of_last_part(self, text: str, end: int) -> tuple[int, bool]:
        """Return where the open part ends, and whether the text after it is a block of its own.

        A rule ends any part. One that starts on its label's line also ends with its paragraph.
        """
        if self._open is None or not _BLANK_LINE.search(text, self._open.value_start, end):
            return end, False
        start = self._open.value_start
        part_end = end
        for line in markdown.prose_lines(text, start):
            if line.start >= end:
                break
            if not _starts_later_paragraph(text, start, line):
                continue
            if _RULE.match(line.text) and text[line.end : end].strip():
                return min(part_end, line.start), True
            if not self.label_level and not _CONTINUES_PARAGRAPH.match(line.text):
                part_end = min(part_end, line.start)
        if part_end == end or self.title:
            return part_end, False
        is_only_a_rule = _RULE.match(text[part_end:end].strip())
        return part_end, not is_only_a_rule

    def _close_part(self, text: str, end: int) -> None:
        if self._open is None:
            return
        start = self._open.value_start
        span = text[start:end].rstrip()
        above, _, last_line = span.rpartition("\n")
        if above and _RULE.match(last_line):
            span = above.rstrip()
        indent = len(span) - len(span.lstrip())
        part = Part(value=markdown.value_of(span), start=start + indent, end=start + len(span))
        self.parts[self._open.name] = part


def blocks(text: str, start: int) -> list[Block]:
    """Cut `text`, from `start` on, into blocks. Past the limit on sections, all the rest is one block."""
    found = [Block(start)]

    def finish_last(end: int) -> None:
        rest = found[-1].finish(text, end)
        if rest:
            found.append(rest)

    for line in markdown.prose_lines(text, start):
        if len(found) > limits.SECTIONS:
            found[-1] = Block(found[-1].start, title=THE_REST, level=1)
            break
        heading = markdown.heading(line.text)
        level = heading.level if heading else 0
        label = labels.find(line.text, is_heading=heading is not None)
        if found[-1].takes_as_text(level, label):
            continue
        if label:
            if found[-1].has_part(label.part):
                finish_last(line.start)
                found.append(Block(line.start))
            found[-1].open_part(text, line, level, label)
        elif heading:
            finish_last(line.start)
            found.append(Block(line.start, title=heading.title, level=level))
    finish_last(len(text))
    return [block for block in found if text[block.start : block.end].strip()]


def split(text: str, found: list[Block], whole: Section, is_declared: bool) -> tuple[Section, ...]:
    """Return the sections of a file. `is_declared` says that its folder or a field names its kind."""
    by_lesson = _holds_several_entries(found, whole.kind, is_declared)
    is_long = whole.end - whole.start > LONG_CHARS and whole.kind in _KINDS_SPLIT_WHEN_LONG
    if len(found) > 1 and (by_lesson or is_long):
        return _one_section_per_block(text, found, whole, by_lesson)
    parts = _main_parts(found) if whole.kind in ("lesson", "decision") else {}
    return (_with_parts(text, whole, parts),)


def _starts_later_paragraph(text: str, start: int, line: markdown.Line) -> bool:
    """Return whether a blank line stands above `line`, and some text above that, since `start`."""
    above = text[max(start, line.start - _LOOK_BACK_CHARS) : line.start]
    return bool(above.strip() and _BLANK_LINE_AT_END.search(above))


def _holds_several_entries(found: list[Block], kind: str, is_declared: bool) -> bool:
    """Return whether the file has several lessons, or one among other matter."""
    lessons = [block for block in found if block.is_lesson]
    if not lessons or kind not in ("lesson", "note"):
        return False
    if len(lessons) > 1:
        return True
    headings = [block for block in found if block.title]
    return not is_declared and len(headings) > _HEADINGS_OF_ONE_LESSON


def _main_parts(found: list[Block]) -> dict[str, Part]:
    """Return the parts of the first lesson, or else of the first block that has any."""
    lessons = [block for block in found if block.is_lesson]
    return next((block.parts for block in lessons or found if block.parts), {})


def _one_section_per_block(
    text: str, found: list[Block], whole: Section, by_lesson: bool
) -> tuple[Section, ...]:
    sections: list[Section] = []
    title_counts: dict[str, int] = {}
    lesson_level = 0
    for block in found:
        is_lesson = by_lesson and block.is_lesson
        if not is_lesson and block.level > lesson_level > 1:
            # A deeper heading, such as an example, belongs to the lesson above it.
            sections[-1] = sections[-1]._replace(end=block.end)
            continue
        if is_lesson:
            lesson_level = block.level
            kind = "lesson"
            title = block.title or one_line(block.parts["guidance"].value)
            parts = block.parts
        else:
            lesson_level = 0
            kind = "note" if by_lesson else whole.kind
            title = block.title or whole.title
            parts = {}
        name = _take_name(title, title_counts)
        section = whole._replace(name=name, title=title, kind=kind, start=block.start, end=block.end)
        sections.append(_with_parts(text, section, parts))
    return tuple(sections)


def _take_name(title: str, title_counts: dict[str, int]) -> str:
    """Count one more use of `title`, and return it as a section's name: numbered, if it was used before."""
    count = title_counts.get(title.casefold(), 0) + 1
    title_counts[title.casefold()] = count
    if count == 1:
        return title
    return f"{title} ({count})"


def _with_parts(text: str, section: Section, parts: dict[str, Part]) -> Section:
    """Return `section` with these parts, and the check and fingerprint that follow from them."""
    check = section.check
    if "check" in parts:
        first_line = parts["check"].value.partition("\n")[0]
        check = first_line.strip("` \r")
    return section._replace(parts=parts, check=check, fingerprint=_fingerprint(text, section, parts))


def _fingerprint(text: str, section: Section, parts: dict[str, Part]) -> str:
    """Return a digest of what a section says. A lesson's does not depend on its title or layout."""
    if section.kind == "lesson" and "guidance" in parts:
        pieces = [parts[name].value if name in parts else "" for name in ("premise", "guidance", "why")]
    else:
        pieces = [text[section.start : section.end]]
    wording = "\0".join(map(normalized_wording, pieces))
    return hashlib.blake2b(wording.encode(), digest_size=_FINGERPRINT_BYTES).hexdigest()
