"""Reads ADR and MADR records, and rearranges them under What, Why and Instead of. No section is dropped."""

import re
from typing import NamedTuple

from vault_tools.exchange.items import Found, Item, Options
from vault_tools.exchange.readers import chosen_option, markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.text import dates
from vault_tools.vault.format import editing, front_matter, markdown

FOLDERS = re.compile(r"(?i)adrs?|madr|decisions|(architecture[-_ ])?decision[-_ ](records|log)")

_NOT_A_RECORD = re.compile(r"(?i)([\d_-]*|m?adr[-_])(template|readme|index)\.md")
_NUMBERED_NAME = re.compile(r"(?i)(?!\d{4}-\d\d-\d\d)(adr[-_ ]?\d+|\d{3,5})[-_ .]")
_DECISION_HEADING = re.compile(r"(?im)^#{1,3}[ \t\xa0]+(decision|decision outcome|决策)[ \t\r]*$")
_DATE_LINE = re.compile(r"(?im)^[ *_-]*(?:date|日期)[*_]*[:：][*_ ]*(.+)")
_DAY_CHARS = len("2026-03-01")

# Each part of our decisions, and the headings of a record that belong under it.
_PARTS = {
    "What": re.compile("(?i)(the )?(decisions?|decision outcome|proposal|what|决策|决定)"),
    "Why": re.compile("(?i)context.*|problem.*|decision drivers|rationale|background|why|背景|原因"),
    "Instead of": re.compile("(?i).*(options|alternatives).*|instead of|备选方案"),
}


class _Heading(NamedTuple):
    line: markdown.Line
    level: int
    words: str


class _Section(NamedTuple):
    heading: str
    text: str


class _Record(NamedTuple):
    """A record's body. `opening` is all before its first section, with the `# title` if it has one."""

    title: str
    opening: str
    sections: list[_Section]


def recognises(source: Source) -> bool:
    """Return whether the file has two of three signs: the folder, a numbered name, a decision heading."""
    if not markdown_notes.recognises(source) or _NOT_A_RECORD.fullmatch(source.name):
        return False
    *folders, _ = source.origin.split("/")
    # The records may be sorted into subfolders.
    is_in_folder = any(FOLDERS.fullmatch(folder) for folder in folders[-2:])
    is_numbered = _NUMBERED_NAME.match(source.name) is not None
    if is_in_folder and is_numbered:
        return True
    if is_in_folder or is_numbered:
        return _DECISION_HEADING.search(markdown_notes.read_text(source)) is not None
    return False


def read(source: Source, options: Options) -> Found:
    """Yield the record as a decision."""
    text = markdown_notes.read_text(source).replace("\r\n", "\n")
    front = front_matter.read(text)
    record = _parse(text, front.body_start)

    title = record.title
    opening = record.opening
    if not title:
        title = str(front.fields.get("title") or source.stem)
        opening = f"# {title}\n\n{opening}".strip()

    fields = {"kind": "decision"}
    date = markdown_notes.first_date(
        front.fields.get("date"), _find_stated_date(record.opening), source.name[:_DAY_CHARS]
    )
    if date:
        fields["date"] = dates.iso(date)[:_DAY_CHARS]

    def compose(sections: list[_Section]) -> str:
        body = "\n\n".join([opening, *_rearrange(sections)])
        return editing.with_fields(f"{text[: front.body_start]}{body}\n", fields)

    yield Item(
        area="logs",
        folders=(),
        name=title,
        text=compose(_set_chosen_option_apart(record.sections)),
        former_text=compose(record.sections),
        identity=source.origin,
        origin=source.origin,
        date=date or markdown_notes.date_of(source),
    )


def _parse(text: str, body_start: int) -> _Record:
    """Split the body at its `##` headings."""
    headings = _find_headings(text, body_start)
    title = next((heading.words for heading in headings if heading.level == 1), "")
    section_headings = [heading for heading in headings if heading.level == 2]
    starts = [heading.line.start for heading in section_headings]
    opening_end, *section_ends = [*starts, len(text)]
    sections = [
        _Section(heading.words, text[heading.line.end : end].strip())
        for heading, end in zip(section_headings, section_ends, strict=True)
    ]
    return _Record(title=title, opening=text[body_start:opening_end].strip(), sections=sections)


def _find_headings(text: str, body_start: int) -> list[_Heading]:
    headings = []
    for line in markdown.prose_lines(text, body_start):
        found = markdown.heading(line.text)
        if found:
            level, words = found
            headings.append(_Heading(line=line, level=level, words=words))
    return headings


def _find_stated_date(opening: str) -> str | None:
    line = _DATE_LINE.search(opening)
    return line[1] if line else None


def _set_chosen_option_apart(sections: list[_Section]) -> list[_Section]:
    """Move what the sections on the options say of the chosen one into a section of its own."""
    name = chosen_option.find_name("\n".join(section.text for section in sections))
    result = []
    about_chosen = []
    for section in sections:
        if not _PARTS["Instead of"].fullmatch(section.heading):
            result.append(section)
            continue
        separated = chosen_option.separate(section.text, name)
        result.append(section._replace(text=separated.lost))
        if separated.chosen:
            about_chosen.append(separated.chosen)
    if about_chosen:
        result.append(_Section("About the choice", "\n\n".join(about_chosen)))
    return result


def _rearrange(sections: list[_Section]) -> list[str]:
    """Return our three parts as Markdown, and then the sections that belong under none of them."""
    parts = []
    remaining = sections
    for label, headings in _PARTS.items():
        matching = [section for section in remaining if headings.fullmatch(section.heading)]
        remaining = [section for section in remaining if not headings.fullmatch(section.heading)]
        parts.append(f"## {label}\n{_join_sections(matching) or 'Not recorded.'}")
    return parts + [f"## {section.heading}\n{section.text}" for section in remaining]


def _join_sections(sections: list[_Section]) -> str:
    """Return the text of one part. If several sections make it up, they keep their headings."""
    if len(sections) == 1:
        return sections[0].text
    return "\n\n".join(f"### {section.heading}\n{section.text}" for section in sections)
