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
# A heading that recurs this early in a conversation is a speaker's name, and not part of an answer.
SPEAKER_SAMPLE_CHARS = 20_000

_SERIAL = re.compile(r"[0-9a-f-]{12,}|\d+")
# Where to cut a long text, the best place first.
_BREAKS = ("\n\n", "\n\r\n", "\n", ". ", "。", " ")
# Every lesson and decision has these labels, so they would only make all of them look alike.
_PART_LABEL = re.compile(r"(?im)^[ \t>#*_-]*(?:premise|guidance|why|what|instead of)[*_]*(?:[:：][*_]*|\s*$)")


class Passage(NamedTuple):
    """A stretch of one section of a document."""

    # Numbers the entries of one file: each lesson is one, and everything else together is one.
    entry: int
    section: int
    start: int
    end: int
    by_assistant: bool
    # The title, aliases, tags, errors and foreign fields, on an entry's first passage.
    label: str
    body: str
    # The entry's aliases, on its first passage. Each gets a vector of its own.
    aliases: tuple[str, ...]

    @property
    def text(self) -> str:
        return f"{self.label}\n{self.body}"


class _Turn(NamedTuple):
    start: int
    end: int
    by_assistant: bool


def split_document(document: Document) -> list[Passage]:
    """Return the document's passages, entry by entry."""
    if _is_empty_stub(document):
        return []
    passages = []
    by_assistant = False
    for entry, section_numbers in enumerate(_sections_by_entry(document)):
        label = _label(document, document.sections[section_numbers[0]])
        aliases = document.aliases
        for number in section_numbers:
            section = document.sections[number]
            for turn in _split_turns(document.text, section, by_assistant):
                by_assistant = turn.by_assistant
                for start, end in _split_evenly(document.text, turn.start, turn.end):
                    body = document.text[start:end]
                    if section.parts:
                        body = _PART_LABEL.sub("", body)
                    passages.append(
                        Passage(
                            entry=entry,
                            section=number,
                            start=start,
                            end=end,
                            by_assistant=by_assistant,
                            label=label,
                            body=body,
                            aliases=aliases,
                        )
                    )
                    label = ""
                    aliases = ()
    return passages


def texts_to_embed(passages: list[Passage]) -> list[str]:
    """Return the text of each passage, and then each of their aliases."""
    aliases = [alias for passage in passages for alias in passage.aliases]
    return [passage.text for passage in passages] + aliases


def _is_empty_stub(document: Document) -> bool:
    """Return whether the document stands for an archived file, and says nothing but that file's name."""
    if not document.field("original_revision") or document.aliases:
        return False
    return document.body.strip() in ("", f"# {document.title}")


def _sections_by_entry(document: Document) -> list[list[int]]:
    """Return the numbers of the sections that make up each entry."""
    entries: list[list[int]] = []
    other_sections: list[int] = []
    for number, section in enumerate(document.sections):
        if section.kind == "lesson":
            entries.append([number])
            continue
        if not other_sections:
            entries.append(other_sections)
        other_sections.append(number)
    return entries


def _label(document: Document, first_section: Section) -> str:
    """Return the words that describe an entry and are not in its text."""
    file_name = document.path.rpartition("/")[2][: -len(".md")]
    is_titled_by_name = document.title == file_name
    opening = document.text[first_section.start : first_section.end]
    lines = []
    if not is_titled_by_name and document.title.rstrip("…") not in opening:
        lines.append(document.title)
    # People name a note for what it is about; the tool names its own files after their titles.
    is_named_by_hand = document.kind in ("note", "preference") or is_titled_by_name
    if is_named_by_hand and not _SERIAL.fullmatch(file_name):
        lines.append(file_name)
    lines += [*document.aliases, *document.tags, document.extra]
    # An entry is found by the errors that it is about, though its text may not name them.
    lines += [trigger.removeprefix("error:") for trigger in document.when if trigger.startswith("error:")]
    return "\n".join(line for line in lines if line)


def _split_turns(text: str, section: Section, by_assistant: bool) -> Iterator[_Turn]:
    """Yield the turns of a section, given who spoke before it. Only a conversation has more than one."""
    start = section.start
    if section.kind == "conversation":
        for turn in markdown.subsections(text[section.start : section.end]):
            heading_start = section.start + turn.start
            if text[start:heading_start].strip():
                yield _Turn(start=start, end=heading_start, by_assistant=by_assistant)
                start = heading_start
            by_assistant = _is_assistant_after(turn.heading.text, text, by_assistant)
    yield _Turn(start=start, end=section.end, by_assistant=by_assistant)


def _is_assistant_after(heading: str, text: str, was_assistant: bool) -> bool:
    """Return whether a model speaks after `heading`. A heading inside an answer does not end the answer."""
    speaker = heading.removeprefix("## ").strip().lower()
    if speaker in ASSISTANTS:
        return True
    is_person = speaker in PEOPLE or text.count(f"\n{heading}", 0, SPEAKER_SAMPLE_CHARS) > 1
    return was_assistant and not is_person


def _split_evenly(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of pieces of about equal length."""
    while end - start > PASSAGE_CHARS:
        piece_count = (end - start) // PASSAGE_CHARS + 1
        cut = _find_cut(text, start, (end - start) // piece_count)
        yield start, cut
        start = cut
    yield start, end


def _find_cut(text: str, start: int, size: int) -> int:
    """Return where to end a piece of about `size`: at the best break within a third of that either way."""
    for mark in _BREAKS:
        position = text.rfind(mark, start + size * 2 // 3, start + size * 4 // 3)
        if position > 0:
            return position + len(mark)
    return start + size
