"""Reads a memory of LAOS, whose text is in the front matter field `content`."""

from vault_tools.exchange.items import Found, Options, Skipped
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.vault import limits
from vault_tools.vault.format import editing, front_matter


def recognises(source: Source) -> bool:
    """Return whether the file is Markdown with a `content` field, and either a `status` or no body."""
    if not markdown_notes.recognises(source) or b"\ncontent:" not in source.head(limits.FRONT_MATTER_CHARS):
        return False
    text = markdown_notes.read_text(source)
    front = front_matter.read(text)
    has_body = bool(text[front.body_start :].strip())
    return isinstance(front.fields.get("content"), str) and ("status" in front.fields or not has_body)


def read(source: Source, options: Options) -> Found:
    """Yield the memory as a note with its text as the body, unless it is deprecated."""
    text = markdown_notes.read_text(source)
    fields = front_matter.read(text).fields
    if str(fields.get("status")).lower() == "deprecated":
        yield Skipped(source.origin, "It is marked as deprecated.")
        return
    content = fields.get("content")
    if isinstance(content, str):
        text = _with_content_as_body(text, content.strip())
    yield markdown_notes.to_item(source, text)


def _with_content_as_body(text: str, content: str) -> str:
    text = editing.with_fields(text, {"kind": "note", "content": None})
    body_start = front_matter.read(text).body_start
    body = text[body_start:].strip()
    if content not in body:
        body = f"{body}\n\n{content}".strip()
    return f"{text[:body_start]}{body}\n"
