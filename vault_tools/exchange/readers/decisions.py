"""ADR and MADR records, rearranged under What, Why and Instead of. No section is dropped."""

import os
import re
from itertools import pairwise

from vault_tools.exchange.items import Found, Item, Options
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.text import dates
from vault_tools.vault.format import editing, front_matter, markdown

FOLDERS = re.compile(r"(?i)adrs?|madr|decisions|(architecture[-_ ])?decision[-_ ](records|log)")

_NUMBERED = re.compile(r"(?i)(?!\d{4}-\d\d-\d\d)(adr[-_ ]?\d+|\d{3,5})[-_ .]")
_PARTS = {
    "What": re.compile("(?i)(the )?(decisions?|decision outcome|proposal|what|决策|决定)"),
    "Why": re.compile("(?i)context.*|problem.*|decision drivers|rationale|background|why|背景|原因"),
    "Instead of": re.compile("(?i).*(options|alternatives).*|instead of|备选方案"),
}
_DECIDES = re.compile(r"(?im)^#{1,3}[ \t\xa0]+(decision|decision outcome|决策)[ \t\r]*$")
_DATE = re.compile(r"(?im)^[ *_-]*(?:date|日期)[*_]*[:：][*_ ]*(.+)")


def recognises(source: Source) -> bool:
    """Any two of three signs: the folder, a numbered name, and a heading that decides."""
    if not markdown_notes.recognises(source) or re.fullmatch(
        r"(?i)([\d_-]*|m?adr[-_])(template|readme|index)\.md", source.name
    ):
        return False
    folders = source.origin.split("/")[-3:-1]
    signs = bool(_NUMBERED.match(source.name)) + any(map(FOLDERS.fullmatch, folders))
    return signs > 1 or (signs == 1 and bool(_DECIDES.search(markdown_notes.text(source))))


def read(source: Source, options: Options) -> Found:
    text = markdown_notes.text(source).replace("\r\n", "\n")
    front = front_matter.read(text)
    headings = [
        (line, *found)
        for line in markdown.prose_lines(text, front.body_start)
        if (found := markdown.heading(line.text))
    ]
    first = next((words for _, level, words in headings if level == 1), "")
    title = first or str(front.fields.get("title") or os.path.splitext(source.name)[0])
    tops = [(line, words) for line, level, words in headings if level == 2]
    opening = text[front.body_start : tops[0][0].start if tops else None].strip()
    ends = pairwise([*tops, (markdown.Line(len(text), len(text), ""), "")])
    sections = [(words, text[line.end : following.start].strip()) for (line, words), (following, _) in ends]
    body = [opening if first else f"# {title}\n\n{opening}".strip(), *_rearranged(sections)]
    stated = _DATE.search(opening)
    date = markdown_notes.own_date(front.fields.get("date"), stated and stated[1], source.name[:10])
    fields = {"kind": "decision", **({"date": dates.iso(date)[:10]} if date else {})}
    whole = editing.with_fields(text[: front.body_start] + "\n\n".join(body) + "\n", fields)
    yield Item("logs", (), title, whole, source.origin, source.origin, date or source.modified)


def _rearranged(sections: list[tuple[str, str]]) -> list[str]:
    parts = []
    for label, names in _PARTS.items():
        matching = [section for section in sections if names.fullmatch(section[0])]
        sections = [section for section in sections if not names.fullmatch(section[0])]
        texts = [f"### {name}\n{text}" if len(matching) > 1 else text for name, text in matching]
        parts.append(f"## {label}\n" + ("\n\n".join(texts) or "Not recorded."))
    return [*parts, *(f"## {name}\n{text}" for name, text in sections)]
