"""Composes new files, and changes one field, part or section of a file while every other line stays."""

import io
import re
import time
from collections.abc import Mapping, Sequence
from string import Template

from vault_tools.errors import VaultError
from vault_tools.text import dates
from vault_tools.text.decoding import newline_of
from vault_tools.text.display import one_line
from vault_tools.vault import bundled_files, naming
from vault_tools.vault.format import front_matter, markdown, sections
from vault_tools.vault.format.documents import Document
from vault_tools.vault.format.sections import Part, Section

FieldValue = str | bool | Sequence[str] | None

# A value goes on through indented lines, list items and closing brackets, and what lies between them.
_RUNS_ON = r"(?:(?:[ \t\r]*(?:#.*)?\n)*+(?:[ \t]+\S|-(?=\s)|[\]}]).*\n)*"
# Dates and plain words need no quotes, so most writes need not load a YAML writer.
_BARE = re.compile(
    r"\d{4}-\d\d-\d\d(T[\d:]+Z)?|(?!(?i:true|false|null)$)[^\W\d_][\w./@+=-]*+( [\w./@+=-]++)*"
)


def compose(kind: str, title: str, parts: Mapping[str, str], fields: Mapping[str, FieldValue]) -> str:
    """A new file from the template of its kind. Each part reads back exactly as it was given."""
    template = Template(bundled_files.template(f"{kind}.md"))
    title = one_line(title, 500)
    headed = "title" in template.get_identifiers()
    plain_title = headed and _is_plain(title)
    values = {name: value if name == "text" else protected(value) for name, value in parts.items()}
    heading = title if plain_title else kind.capitalize()
    text = template.substitute(values, id=naming.new_id(), created=dates.iso(time.time()), title=heading)
    return with_fields(text, {**({} if plain_title else {"title": title or None}), **fields})


def protected(value: str) -> str:
    """`value`, fenced if its own lines would otherwise be read as structure."""
    parts = {"guidance": value, "why": "end"}
    for order in (("guidance", "why"), ("why", "guidance")):
        found = sections.blocks("\n\n".join(f"## {name}\n{parts[name]}" for name in order), 0)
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
        head, *tails = re.split(rf"""(?im)^["']?{name}["']?[^\S\n]*:.*\n{_RUNS_ON}""", block)
        block = head + lines + "".join(tails)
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
    if missing := [name for name in values if name not in section.parts]:
        hint = "Use --text for a plain entry, or `memory edit` to add the part."
        raise VaultError("bad_input", f"{document.path} has no {missing[0]} to change.", hint)
    text = document.text
    for name in sorted(values, key=lambda name: -section.parts[name].start):
        text = _with_part(document._replace(text=text), section.parts[name], values[name])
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
    text, title = document.text, one_line(title, 500)
    headings = (
        (line, markdown.heading(line.text))
        for line in markdown.prose_lines(text[: section.end], section.start)
    )
    own = next(((line, found[0]) for line, found in headings if found and found[1] == section.title), None)
    if own and _is_plain(title) and (section.name or not document.field("title")):
        line, level = own
        return f"{text[: line.start]}{'#' * level} {title}{text[line.start + len(line.text) :]}"
    if not section.name:
        return with_fields(text, {"title": title})
    if not _is_plain(title):
        raise VaultError("bad_input", f"{title!r} would not be read as a heading.", "Choose another title.")
    return f"{text[: section.start]}## {title}{newline_of(text)}{text[section.start :]}"


def without(document: Document, section: Section) -> str:
    return document.text[: section.start] + document.text[section.end :]


def _is_plain(title: str) -> bool:
    """Whether it reads back as a heading, and not, like `Why`, as a label."""
    return [(block.title, block.level) for block in sections.blocks(f"# {title}\n", 0)] == [(title, 1)]


def _with_part(document: Document, part: Part, value: str) -> str:
    """Plain if every part of the file then reads as it should, and else fenced."""
    text, newline = document.text, newline_of(document.text)

    def parts_of(version: str) -> list[Part]:
        return [p for block in sections.blocks(version, document.body_start) for p in block.parts.values()]

    before, old = text[: part.start], parts_of(text)
    line = before.rpartition("\n")[2].strip()
    is_bare_heading = line.startswith("#") and not line.rstrip("*_ ").endswith((":", "："))
    plain = value if "\r" in value else value.replace("\n", newline)
    for typed, meant in (
        (newline * is_bare_heading + plain, plain),
        (newline * bool(line) + markdown.verbatim(value), value),
    ):
        edited = before + typed + text[part.end :]
        if [p.value for p in parts_of(edited)] == [meant if p == part else p.value for p in old]:
            return edited
    raise VaultError(
        "bad_input",
        f"{document.path} is laid out in a way that cannot be edited safely.",
        "Use `memory edit`.",
    )


def _dump(key: str, value: str | bool | Sequence[str]) -> str:
    if isinstance(value, str) and _BARE.fullmatch(value):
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
