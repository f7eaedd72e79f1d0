"""Any other file: its bytes are kept, beside a note with whatever text can be read from them."""

import io
import logging
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import sources
from vault_tools.exchange.items import Found, Notice, Options, Skipped, pieces
from vault_tools.exchange.readers import notes
from vault_tools.exchange.sources import Source
from vault_tools.vault import admission, editing, markdown, secrets
from vault_tools.vault.text import one_line, well_formed

_EXTRA = "`pip install 'agent-memory-vault[documents]'`"
_SPECIAL = re.compile(r"(?m)^\s*(```|~~~|#)")


class Content(NamedTuple):
    text: str = ""
    created: datetime | None = None


def read(source: Source, options: Options) -> Found:
    data, content = source.read(admission.ORIGINAL_BYTES), Content()
    problem = _unfit_archive(data, source)
    extract = _EXTRACTORS.get(source.suffix, _plain)
    try:
        content = content if problem and not problem.startswith("It holds") else extract(data)
    except ImportError:
        yield Notice(f"PDF and DOCX files were kept unread. To search them, run {_EXTRA} and import again.")
    except Exception as error:
        # These libraries raise all kinds of errors on a damaged file.
        said = one_line(str(error)) or type(error).__name__
        yield Skipped(f"{source.origin} (its text)", f"It cannot be read ({said}), so it is not searchable.")
    if problem:
        yield Skipped(f"{source.origin} (the original)", f"{problem} It is not archived.")
    made = content.created
    date = made.replace(tzinfo=made.tzinfo or UTC).timestamp() if made else source.modified
    # Masked before it is cut: half a secret would no longer be recognised.
    parts = pieces(well_formed(content.text).replace("\0", ""))
    if len(parts) > 1:
        parts = pieces(secrets.mask("".join(parts)))
    for number, part in enumerate(parts, 1):
        name = source.name if number == 1 else f"{source.name} (part {number})"
        body = markdown.verbatim(part) if _SPECIAL.search(part) else part
        text = editing.with_fields(f"# {one_line(name, 300)}\n\n{body}".rstrip() + "\n", {"kind": "note"})
        original = data if number == 1 and not problem else None
        identity = f"{source.origin} as a file {number}"
        yield notes.item_of(source, name, text)._replace(
            identity=identity,
            date=date,
            original=original,
            origin=source.origin + name.removeprefix(source.name),
        )


def _unfit_archive(data: bytes, source: Source) -> str | None:
    """Office files are ZIP archives, and compression hides a secret from a scan of their bytes."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in sources.in_archive(archive, source):
            if isinstance(member, Skipped):
                return f"{member.item}: {member.reason}"
            inner = member.head(admission.ORIGINAL_BYTES)
            if member.suffix == ".xml":
                inner = re.sub(rb"<[^<>]*>", b"", re.sub(rb"</(?:\w+:)?(?:p|si|c|v)>", b"\n", inner))
            if admission.objection("inner", None, inner, allow_secret=False):
                return f"It holds a secret, in {member.name}."
    return None


def _plain(data: bytes) -> Content:
    with suppress(VaultError):
        return Content(sources.text_of(data) if b"\0\0\0\0" not in data[:65_536] else "")
    return Content()


def _pdf(data: bytes) -> Content:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(data))
    content = Content("\n\n".join(page.extract_text() for page in reader.pages))
    with suppress(ValueError):
        content = content._replace(created=reader.metadata.creation_date if reader.metadata else None)
    return content


def _docx(data: bytes) -> Content:
    from docx import Document
    from docx.table import Table

    document, lines = Document(io.BytesIO(data)), list[str]()
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            lines += (" | ".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            lines.append(block.text)
    return Content("\n".join(lines), document.core_properties.created)


_EXTRACTORS: dict[str, Callable[[bytes], Content]] = {".pdf": _pdf, ".docx": _docx}
