"""Cuts a document into entries, which are ranked, and passages, which are matched."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.vault.format import markdown
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Section

PASSAGE_CHARS = 1_000
ASSISTANTS = frozenset({"assistant", "ai", "chatgpt", "claude", "codex", "gemini", "grok", "system", "tool"})
PEOPLE = frozenset({"user", "human", "me", "you"})

_SERIAL = re.compile(r"[0-9a-f-]{12,}|\d+")
_BREAKS = ("\n\n", "\n\r\n", "\n", ". ", "。", " ")
# Every lesson and decision has these labels, so they would only make all of them look alike.
_LABEL = re.compile(r"(?im)^[ \t>#*_-]*(?:premise|guidance|why|what|instead of)[*_]*(?:[:：][*_]*|\s*$)")


class Passage(NamedTuple):
    """`entry` numbers the entries of one file: each lesson is one, and everything else together is one.

    `label` holds the title, aliases, tags and foreign fields, on an entry's first passage.
    """

    entry: int
    section: int
    start: int
    end: int
    by_assistant: bool
    label: str
    body: str

    @property
    def text(self) -> str:
        return f"{self.label}\n{self.body}"


def passages_of(document: Document) -> list[Passage]:
    """The passages, entry by entry."""
    entries: dict[int | None, list[int]] = {}
    for number, section in enumerate(document.sections):
        entries.setdefault(number if section.kind == "lesson" else None, []).append(number)
    passages = []
    by_assistant = False
    for entry, numbers in enumerate(entries.values()):
        first = document.sections[numbers[0]]
        label = _label(document, document.text[first.start : first.end])
        for number in numbers:
            section = document.sections[number]
            turns = _turns(document.text, section, by_assistant)
            for turn_start, turn_end, by_assistant in turns:
                for start, end in _spans(document.text, turn_start, turn_end):
                    body = document.text[start:end]
                    body = _LABEL.sub("", body) if section.parts else body
                    passages.append(Passage(entry, number, start, end, by_assistant, label, body))
                    label = ""
    return passages


def _label(document: Document, opening: str) -> str:
    name = document.path.rpartition("/")[2][:-3]
    title = "" if document.title == name or document.title.rstrip("…") in opening else document.title
    # People name a note for what it is about; the tool names its own files after their titles.
    is_telling = document.kind in ("note", "preference") or document.title == name
    name = name if is_telling and not _SERIAL.fullmatch(name) else ""
    return "\n".join(filter(None, (title, name, *document.aliases, *document.tags, document.extra)))


def _turns(text: str, section: Section, by_assistant: bool) -> Iterator[tuple[int, int, bool]]:
    """Each turn, and whether a model spoke it. A heading inside an answer does not end the answer."""
    start = section.start
    if section.kind == "conversation":
        for line in markdown.prose_lines(text[section.start : section.end]):
            if line.text.startswith("## "):
                if text[start : section.start + line.start].strip():
                    yield start, section.start + line.start, by_assistant
                    start = section.start + line.start
                speaker = line.text[3:].strip().lower()
                is_person = speaker in PEOPLE or text.count(f"\n{line.text}", 0, 20_000) > 1
                by_assistant = speaker in ASSISTANTS or (by_assistant and not is_person)
    yield start, section.end, by_assistant


def _spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Pieces of about equal length, cut at the largest break near each boundary."""
    while end - start > PASSAGE_CHARS:
        size = (end - start) // ((end - start) // PASSAGE_CHARS + 1)
        low, high = start + size * 2 // 3, start + size * 4 // 3
        cut = next(
            (at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, low, high)) > 0), start + size
        )
        yield start, cut
        start = cut
    yield start, end
