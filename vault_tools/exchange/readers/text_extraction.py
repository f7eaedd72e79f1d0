"""Extracts the text of a PDF, a DOCX or a plain file."""

import io
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange import sources

# No text has a run of zeros like this, so a file that does is not worth decoding.
_BINARY_SIGN = b"\0\0\0\0"
_SAMPLE_BYTES = 65_536


class Content(NamedTuple):
    """A file's text, and when the file says that it was made."""

    text: str = ""
    created: datetime | None = None


def extract(data: bytes, suffix: str) -> Content:
    """Return what can be read from a file, which for an unknown binary format is nothing.

    Raises ImportError without the `documents` extra, and whatever its libraries raise on a damaged file.
    """
    extractor = DOCUMENT_EXTRACTORS.get(suffix, _extract_plain)
    return extractor(data)


def _extract_plain(data: bytes) -> Content:
    if _BINARY_SIGN in data[:_SAMPLE_BYTES]:
        return Content()
    try:
        return Content(sources.to_text(data))
    except VaultError:
        return Content()


def _extract_pdf(data: bytes) -> Content:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    reader = PdfReader(io.BytesIO(data))
    text = "\n\n".join(page.extract_text() for page in reader.pages)
    created = None
    with suppress(ValueError):
        if reader.metadata:
            created = reader.metadata.creation_date
    return Content(text, created)


def _extract_docx(data: bytes) -> Content:
    from docx import Document
    from docx.table import Table

    document = Document(io.BytesIO(data))
    lines = []
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            for row in block.rows:
                lines.append(" | ".join(cell.text for cell in row.cells))
        else:
            lines.append(block.text)
    return Content("\n".join(lines), document.core_properties.created)


DOCUMENT_EXTRACTORS: dict[str, Callable[[bytes], Content]] = {".pdf": _extract_pdf, ".docx": _extract_docx}
