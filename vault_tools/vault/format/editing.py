"""Composes new files, and changes one field, part or section of a file while every other line stays."""

import re
import time
from collections.abc import Mapping, Sequence
from string import Template

from vault_tools.errors import VaultError
from vault_tools.text import dates
from vault_tools.text.decoding import newline_of
from vault_tools.text.display import one_line
from vault_tools.text.phrases import phrase
from vault_tools.vault import bundled_files, limits, naming
from vault_tools.vault.format import field_lines, front_matter, markdown, sections, when_field
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Part, Section

FieldValue = str | bool | Sequence[str] | None

# A value goes on through indented lines, list items and closing brackets, and what lies between them.
_CONTINUATION_LINES = r"(?:(?:[ \t\r]*(?:#.*)?\n)*+(?:[ \t]+\S|-(?=\s)|[\]}]).*\n)*"
_HEADING_AND_BLANK_LINES = r"\s*#{1,6}[^\S\n].*\n(?:[ \t\r]*\n)*"


def compose(kind: str, title: str, parts: Mapping[str, str], fields: Mapping[str, FieldValue]) -> str:
    """Return a new file from the template of its kind. Each part reads back exactly as it was given."""
    template = Template(bundled_files.template(f"{kind}.md"))
    title = one_line(title, limits.TITLE_CHARS)
    if "title" in template.get_identifiers() and _reads_as_heading(title):
        heading = title
    else:
        heading = kind.capitalize()
        fields = {"title": title or None, **fields}
    values = {name: value if name == "text" else fence_if_needed(value) for name, value in parts.items()}
    created = dates.iso(time.time())
    text = template.substitute(values, id=naming.new_id(), created=created, title=heading, when="")
    # The template's empty `when` line is filled or removed.
    return with_fields(text, {**fields, "when": fields.get("when")})


def fence_if_needed(value: str) -> str:
    """Return `value` to stand below a label: fenced, if its own lines would be read as structure."""
    parts = {"guidance": value, "why": "end"}
    # Try it above another part, and as the last one.
    for order in (("guidance", "why"), ("why", "guidance")):
        trial = "\n\n".join(f"## {name}\n{parts[name]}" for name in order)
        read_back = [
            {name: part.value for name, part in block.parts.items()} for block in sections.blocks(trial, 0)
        ]
        if read_back != [parts]:
            return markdown.verbatim(value)
    return value


def with_fields(text: str, fields: Mapping[str, FieldValue]) -> str:
    """Return `text` with these front matter fields set, or with None removed."""
    front = front_matter.locate(text)
    is_unclosed = front.end and not front.body_start
    if is_unclosed and fields:
        raise VaultError("bad_input", "The front matter has no closing ---.", "Add that line by hand.")
    newline = newline_of(text)
    block = text[front.start : front.end]
    for key, value in fields.items():
        block = _replace_field(block, key, value, newline)
    if not front.body_start:
        edited = f"---{newline}{block}---{newline}{text}" if block else text
    elif block.strip() or not fields:
        edited = text[: front.start] + block + text[front.end :]
    else:
        edited = text[front.body_start :]
    if front_matter.read(edited).problem and not front_matter.read(text).problem:
        hint = "Write it as one `key: value` a line, or change the field by hand."
        raise VaultError("bad_input", "The front matter is in a form that cannot be edited safely.", hint)
    return edited


def with_our_fields(text: str, fields: Mapping[str, FieldValue]) -> str:
    """Return `text` as `with_fields` does, except that new triggers leave the other values of `when`."""
    foreign = when_field.foreign_values(front_matter.read(text).fields) if "when" in fields else ()
    if foreign:
        triggers = fields["when"] or ()
        assert isinstance(triggers, Sequence)
        fields = {**fields, "when": [*foreign, *triggers]}
    return with_fields(text, fields)


def under_fields(body: str, fields: Mapping[str, FieldValue]) -> str:
    """Return `body` below new front matter, even if it starts like front matter itself."""
    return with_fields("", fields) + body


def with_parts(document: Document, section: Section, values: Mapping[str, str]) -> str:
    """Return the file's text with new values for some labelled parts of one section."""
    for name in values:
        if name not in section.parts:
            hint = phrase("Use {--text} for a plain entry, or `memory edit` to add the part.")
            raise VaultError("bad_input", f"{document.path} has no {name} to change.", hint)
    # From the bottom up, so that the offsets of the parts above stay true.
    for name in sorted(values, key=lambda name: section.parts[name].start, reverse=True):
        document = document._replace(text=_replace_part(document, section.parts[name], values[name]))
    return document.text


def with_body(document: Document, section: Section, body: str) -> str:
    """Return the file's text with `body` in place of what stands below the section's heading."""
    old = document.text[section.start : section.end]
    start = section.start
    heading = re.match(_HEADING_AND_BLANK_LINES, old)
    if heading and section.title in heading[0] and not body.lstrip().startswith("#"):
        start += heading.end()
    end = max(start, section.start + len(old.rstrip()))
    newline = newline_of(document.text)
    if newline != "\n":
        body = body.replace("\r\n", "\n").replace("\n", newline)
    return document.text[:start] + body + (document.text[end:] or newline)


def with_title(document: Document, section: Section, title: str) -> str:
    """Return the file's text with a new title for the section: in its heading, a field or a new heading."""
    text = document.text
    title = one_line(title, limits.TITLE_CHARS)
    is_titled_by_field = not section.name and document.field("title")
    if _reads_as_heading(title) and not is_titled_by_field:
        for line in markdown.prose_lines(text[: section.end], section.start):
            heading = markdown.heading(line.text)
            if heading and heading.title == section.title:
                hashes = "#" * heading.level
                return f"{text[: line.start]}{hashes} {title}{text[line.start + len(line.text) :]}"
    if not section.name:
        return with_fields(text, {"title": title})
    if not _reads_as_heading(title):
        raise VaultError("bad_input", f"{title!r} would not be read as a heading.", "Choose another title.")
    return f"{text[: section.start]}## {title}{newline_of(text)}{text[section.start :]}"


def without(document: Document, section: Section) -> str:
    """Return the file's text without one of its sections."""
    return document.text[: section.start] + document.text[section.end :]


def _reads_as_heading(title: str) -> bool:
    """Return whether `title` reads back from a heading, and is not, like `Why`, taken for a label."""
    return [(block.title, block.level) for block in sections.blocks(f"# {title}\n", 0)] == [(title, 1)]


def _replace_field(block: str, key: str, value: FieldValue, newline: str) -> str:
    """Return `block` with the field where `key` first stood, or else at the end. Repeats of it go."""
    spelled = key.replace("_", "[_ -]")
    before, *after = re.split(rf"""(?im)^["']?{spelled}["']?[^\S\n]*:.*\n{_CONTINUATION_LINES}""", block)
    lines = "" if value is None else field_lines.dump(key, value).replace("\n", newline)
    return before + lines + "".join(after)


def _replace_part(document: Document, part: Part, value: str) -> str:
    """Return the text with `value` in place of `part`: plain if all parts then read right, else fenced."""
    newline = newline_of(document.text)
    before = document.text[: part.start]
    after = document.text[part.end :]
    label_line = before.rpartition("\n")[2].strip()
    old_parts = _all_parts(document.text, document.body_start)

    def reads_back(edited: str, expected: str) -> bool:
        values = [found.value for found in _all_parts(edited, document.body_start)]
        return values == [expected if old == part else old.value for old in old_parts]

    plain = value if "\r" in value else value.replace("\n", newline)
    is_heading_alone = label_line.startswith("#") and not label_line.rstrip("*_ ").endswith((":", "："))
    gap = newline if is_heading_alone else ""
    edited = before + gap + plain + after
    if reads_back(edited, plain):
        return edited

    gap = newline if label_line else ""
    edited = before + gap + markdown.verbatim(value) + after
    if reads_back(edited, value):
        return edited

    message = f"{document.path} is laid out in a way that cannot be edited safely."
    raise VaultError("bad_input", message, "Use `memory edit`.")


def _all_parts(text: str, body_start: int) -> list[Part]:
    return [part for block in sections.blocks(text, body_start) for part in block.parts.values()]
