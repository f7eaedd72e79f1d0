"""Finds the lessons, and their premise, guidance and why, in a body however it was typed."""

import hashlib
import re
from typing import NamedTuple

from vault_tools.text.display import one_line
from vault_tools.text.words import normalized_wording
from vault_tools.vault import limits
from vault_tools.vault.format import markdown

LONG_CHARS = 4_000
THE_REST = "The rest of the file"

_NAMES = {
    "premise": "premise|premises|前提|前提条件",
    "guidance": "guidance|指导|指引|建议|做法",
    "why": "why|原因|理由|为什么",
    "what": "what",
    "instead_of": "instead of",
    "check": "check",
}
_PART = {spelling: part for part, spellings in _NAMES.items() for spelling in spellings.split("|")}
_WORD = f"({'|'.join(_PART)})"
_INLINE = re.compile(
    rf"[ \t>]*(?:[-*+] +|\d+[.)] +)?(\*\*|__|\*|_|){_WORD}(?: ?[:：]\1|\1 ?[:：]|(?<=\w)(?=[*_])\1$)[ \t]*",
    re.I,
)
_HEADED = re.compile(rf" *#+\s+[*_]*{_WORD}[*_]*(?:\??[ \t#]*$| ?[:：][*_]*[ \t]*)", re.I)
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,})$")
_BLANK = re.compile(r"\n[ \t\r]*\n")
_BLANK_ABOVE = re.compile(r"\n[ \t\r]*\n\Z")
_CONTINUES = re.compile(r"[ \t>]|[-*+] |\d+[.)] ")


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


class Block:
    """A heading, or a first label, and everything up to the next one."""

    def __init__(self, start: int, title: str = "", level: int = 0) -> None:
        self.start, self.end = start, start
        self.title, self.level = title, level
        self.parts: dict[str, Part] = {}
        self.label_level = 0
        self._open: tuple[str, int] | None = None

    @property
    def is_lesson(self) -> bool:
        return "guidance" in self.parts and ("premise" in self.parts or "why" in self.parts)

    def has(self, name: str) -> bool:
        return name in self.parts or (self._open is not None and self._open[0] == name)

    @property
    def labelled(self) -> bool:
        return self._open is not None

    def open_part(self, text: str, name: str, label_start: int, value_start: int) -> None:
        self.close(text, label_start)
        self._open = name, value_start

    def finish(self, text: str, end: int) -> "Block | None":
        """Close the last part. Returns what follows it, if that is plainly something else."""
        stop, is_apart = self._after_last_part(text, end)
        self.close(text, stop)
        if not is_apart:
            self.end = end
            return None
        rest = Block(stop)
        rest.end = end
        return rest

    def _after_last_part(self, text: str, end: int) -> tuple[int, bool]:
        """A rule ends any part. One that starts on its label's line also ends with its paragraph."""
        if self._open is None or not _BLANK.search(text, self._open[1], end):
            return end, False
        start, stop = self._open[1], end
        for line in markdown.prose_lines(text, start):
            if line.start >= end:
                break
            before = text[max(start, line.start - 200) : line.start]
            if before.strip() and _BLANK_ABOVE.search(before):
                if _RULE.match(line.text) and text[line.end : end].strip():
                    return min(stop, line.start), True
                if not self.label_level and not _CONTINUES.match(line.text):
                    stop = min(stop, line.start)
        return stop, stop < end and not self.title and not _RULE.match(text[stop:end].strip())

    def close(self, text: str, end: int) -> None:
        self.end = end
        if self._open:
            name, start = self._open
            span = text[start:end].rstrip()
            rest, _, last = span.rpartition("\n")
            if rest and _RULE.match(last):
                span = rest.rstrip()
            lead = len(span) - len(span.lstrip())
            self.parts[name] = Part(markdown.value_of(span), start + lead, start + len(span))


def blocks(text: str, start: int) -> list[Block]:
    """Past the limit on sections, all the rest is one more block."""
    found = [Block(start)]

    def begin(block: Block) -> Block:
        found.extend(filter(None, (found[-1].finish(text, block.start), block)))
        return block

    for line in markdown.prose_lines(text, start):
        if len(found) > limits.SECTIONS:
            found[-1] = Block(found[-1].start, THE_REST, 1)
            break
        block = found[-1]
        level, words = markdown.heading(line.text) or (0, "")
        label = (_HEADED if level else _INLINE).match(line.text)
        name = _PART.get(label[1 if level else 2].lower()) if label else None
        if name == "check" and not re.search("(file|absent|test|cmd):", line.text):
            name = None
        # Below `## Guidance`, a deeper heading or a line that starts with "Why:" is that part's own text.
        if block.label_level and (level > block.label_level or not (level or name == "check")):
            continue
        if label and name:
            if block.has(name):
                block = begin(Block(line.start))
            if not block.labelled:
                block.label_level = level
            block.open_part(text, name, line.start, line.start + label.end())
        elif level:
            begin(Block(line.start, words, level))
    found.extend(filter(None, [found[-1].finish(text, len(text))]))
    return [block for block in found if text[block.start : block.end].strip()]


def split(text: str, found: list[Block], whole: Section, declared: bool) -> tuple[Section, ...]:
    """The sections of a file. `declared` says that its front matter names it as a single entry."""
    lessons = [block for block in found if block.is_lesson]
    is_long = whole.end - whole.start > LONG_CHARS and whole.kind in ("note", "conversation", "run")
    has_neighbours = lessons and not declared and sum(bool(block.title) for block in found) > 2
    many = whole.kind in ("lesson", "note") and (len(lessons) > 1 or has_neighbours)
    if len(found) < 2 or not (many or is_long):
        parts = next((block.parts for block in lessons or found if block.parts), {})
        parts = parts if whole.kind in ("lesson", "decision") else {}
        return (_finished(text, whole, parts),)
    sections, counts = list[Section](), dict[str, int]()
    owner: Block | None = None
    for block in found:
        is_lesson = bool(many and block.is_lesson)
        if owner and not is_lesson and block.level > owner.level > 1:
            # A deeper heading, such as an example, belongs to the lesson above it.
            sections[-1] = sections[-1]._replace(end=block.end)
            continue
        owner = block if is_lesson else None
        title = block.title or (one_line(block.parts["guidance"].value) if is_lesson else whole.title)
        count = counts[title.casefold()] = counts.get(title.casefold(), 0) + 1
        name = title if count == 1 else f"{title} ({count})"
        kind = "lesson" if is_lesson else "note" if many else whole.kind
        piece = whole._replace(name=name, title=title, kind=kind, start=block.start, end=block.end)
        sections.append(_finished(text, piece, block.parts if is_lesson else {}))
    return tuple(sections)


def _finished(text: str, section: Section, parts: dict[str, Part]) -> Section:
    if section.kind == "lesson" and "guidance" in parts:
        words = [parts[name].value if name in parts else "" for name in ("premise", "guidance", "why")]
    else:
        words = [text[section.start : section.end]]
    plain = "\0".join(map(normalized_wording, words))
    check = parts["check"].value.partition("\n")[0].strip("` \r") if "check" in parts else section.check
    fingerprint = hashlib.blake2b(plain.encode(), digest_size=10).hexdigest()
    return section._replace(parts=parts, check=check, fingerprint=fingerprint)
