"""Composes new files, and changes one field, part or section of a file while every other line stays."""

import io
import re
import time
from collections.abc import Mapping, Sequence
from string import Template

from vault_tools.errors import VaultError
from vault_tools.vault import dates, front_matter, markdown, naming, sections, shipped
from vault_tools.vault.documents import Document
from vault_tools.vault.sections import Section
from vault_tools.vault.text import newline_of, one_line

FieldValue = str | bool | Sequence[str] | None

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?")


def compose(kind: str, title: str, parts: Mapping[str, str], fields: Mapping[str, FieldValue]) -> str:
    """A new file from the template of its kind. Each part reads back exactly as it was given."""
    template = Template(shipped.template(f"{kind}.md"))
    title = one_line(title, 500)
    headed = "title" in template.get_identifiers()
    plain_title = headed and [block.title for block in sections.blocks(f"# {title}\n", 0)] == [title]
    values = {name: value if name == "text" else protected(value) for name, value in parts.items()}
    heading = title if plain_title else kind.capitalize()
    text = template.substitute(values, id=naming.new_id(), created=dates.iso(time.time()), title=heading)
    return with_fields(text, {**({} if plain_title else {"title": title or None}), **fields})


def protected(value: str, label: str = "## {}\n") -> str:
    """`value`, fenced if its own lines would otherwise be read as structure under such a label."""
    parts = {"guidance": value, "why": "end"}
    for order in (("guidance", "why"), ("why", "guidance")):
        found = sections.blocks("\n\n".join(label.format(name) + parts[name] for name in order), 0)
        if [{name: part.value for name, part in block.parts.items()} for block in found] != [parts]:
            return markdown.verbatim(value)
    return value


def with_fields(text: str, fields: Mapping[str, FieldValue]) -> str:
    """Set, or with None remove, front matter fields."""
    front, newline = front_matter.read(text), newline_of(text)
    if front.end and not front.body_start and fields:
        raise VaultError("bad_input", "The front matter has no closing ---.", "Add that line by hand.")
    block = text[front.start : front.end]
    for key, value in fields.items():
        lines = "" if value is None else _dump(key, value).replace("\n", newline)
        name = key.replace("_", "[_ -]")
        # A value runs on through indented lines and list items, and through blank lines between them.
        span = re.search(
            rf"""(?im)^["']?{name}["']?[ \t]*:.*\n(?:(?:[ \t\r]*\n)*(?:[ \t]+\S|- ).*\n)*""", block
        )
        block = block[: span.start()] + lines + block[span.end() :] if span else block + lines
    if not front.body_start:
        edited = f"---{newline}{block}---{newline}{text}" if block else text
    elif block.strip() or not fields:
        edited = text[: front.start] + block + text[front.end :]
    else:
        edited = text[front.body_start :]
    if front_matter.read(edited).problem and not front.problem:
        hint = "Write it as one `key: value` a line, or change the field by hand."
        raise VaultError("bad_input", "The front matter is in a form that cannot be edited safely.", hint)
    return edited


def under_fields(body: str, fields: Mapping[str, FieldValue]) -> str:
    """`body` below new front matter, even if it starts like front matter itself."""
    return with_fields("", fields) + body


def with_parts(document: Document, section: Section, values: Mapping[str, str]) -> str:
    text, newline = document.text, newline_of(document.text)
    if missing := [name for name in values if name not in section.parts]:
        hint = "Use --text for a plain entry, or `memory edit` to add the part."
        raise VaultError("bad_input", f"{document.path} has no {missing[0]} to change.", hint)
    for name in sorted(values, key=lambda name: -section.parts[name].start):
        part = section.parts[name]
        before = text[: part.start]
        is_headed = before.rstrip().rpartition("\n")[2].lstrip().startswith("#")
        value = protected(values[name]) if is_headed else protected(values[name], "{}: ")
        line = before.rpartition("\n")[2]
        if value != values[name] or "\r" in value:
            value = newline + value if line.strip() else value
        else:
            bare_heading = line.lstrip().startswith("#") and not line.rstrip("*_ ").endswith((":", "："))
            value = (newline if bare_heading else "") + value.replace("\n", newline)
        text = before + value + text[part.end :]
    return text


def with_body(document: Document, section: Section, body: str) -> str:
    """Replace what stands below the section's heading."""
    old, newline = document.text[section.start : section.end], newline_of(document.text)
    heading = re.match(r"\s*#{1,6}[^\S\n].*\n(?:[ \t\r]*\n)*", old)
    is_title = heading and section.title in heading[0] and not body.lstrip().startswith("#")
    start = section.start + (heading.end() if heading and is_title else 0)
    end = max(start, section.start + len(old.rstrip()))
    body = body.replace("\r\n", "\n").replace("\n", newline) if newline != "\n" else body
    return document.text[:start] + body + (document.text[end:] or newline)


def with_title(document: Document, section: Section, title: str) -> str:
    title = one_line(title, 500)
    if section.name or not document.field("title"):
        for line in markdown.prose_lines(document.text[: section.end], section.start):
            if (found := markdown.heading(line.text)) and found[1] == section.title:
                rest = document.text[line.start + len(line.text) :]
                return f"{document.text[: line.start]}{'#' * found[0]} {title}{rest}"
    if section.name:
        return f"{document.text[: section.start]}## {title}\n{document.text[section.start :]}"
    return with_fields(document.text, {"title": title})


def without(document: Document, section: Section) -> str:
    return document.text[: section.start] + document.text[section.end :]


def _dump(key: str, value: str | bool | Sequence[str]) -> str:
    if isinstance(value, str) and _ISO.fullmatch(value):
        return f"{key}: {value}\n"

    from ruamel.yaml import YAML
    from ruamel.yaml.comments import CommentedSeq
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    def scalar(text: str) -> str:
        # Readers of YAML 1.1, ours among them, take more characters for structure than ruamel does.
        return text if re.fullmatch(r"[\w./][\w ./@#+:=-]*", text) else DoubleQuotedScalarString(text)

    node: object = value
    if isinstance(value, str):
        node = scalar(value)
    elif not isinstance(value, bool):
        node = items = CommentedSeq(DoubleQuotedScalarString(v) if ":" in v else scalar(v) for v in value)
        items.fa.set_flow_style()
    writer, stream = YAML(), io.StringIO()
    writer.width = 1 << 30
    writer.dump({key: node}, stream)
    return stream.getvalue()
