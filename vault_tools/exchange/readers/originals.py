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
from vault_tools.exchange.items import Found, Notice, Options, Skipped, damaged, pieces
from vault_tools.exchange.readers import markdown_notes
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault import commit_policy, limits
from vault_tools.vault.format import markdown
from vault_tools.vault.secrets.detection import mask_secrets

_EXTRA = "`memory install --extra documents`"
_SPECIAL = re.compile(r"(?m)^[^\S\n]*+(```|~~~|#)")


class Content(NamedTuple):
    text: str = ""
    created: datetime | None = None


def read(source: Source, options: Options) -> Found:
    data, content = source.read(limits.ORIGINAL_BYTES), Content()
    is_secret = _zips_a_secret(data, source)
    try:
        content = _EXTRACTORS.get(source.suffix, _plain)(data)
    except ImportError:
        yield Notice(f"PDF and DOCX files were kept unread. To search them, run {_EXTRA} and import again.")
    except Exception as error:
        # These libraries raise all kinds of errors on a damaged file.
        said = one_line(str(error)) or type(error).__name__
        yield Skipped(f"{source.origin} (its text)", f"It cannot be read ({said}), so it is not searchable.")
    # Masked before it is cut: half a secret would no longer be recognised.
    words = well_formed(content.text).replace("\0", "")
    masked = mask_secrets(words, options.personal)
    is_binary = not words or b"\0" in data or source.suffix in _EXTRACTORS
    if is_secret := is_secret or masked != words or (is_binary and _holds_a_secret(data)):
        reason = "It holds a secret, or data that this vault masks, so only its masked text is kept."
        yield Skipped(f"{source.origin} (the original)", reason)
    made = content.created
    date = made.replace(tzinfo=made.tzinfo or UTC).timestamp() if made else source.modified
    for number, part in enumerate(pieces(masked), 1):
        which = f" (part {number})" * (number > 1)
        body = markdown.verbatim(part) if _SPECIAL.search(part) else part
        text = f"---\nkind: note\n---\n# {one_line(source.name, 300)}{which}\n\n{body}".rstrip() + "\n"
        yield markdown_notes.item_of(source, source.name + which, text)._replace(
            identity=f"{source.origin} as a file {number}",
            origin=source.origin + which,
            date=date,
            original=None if which or is_secret else data,
        )


def _holds_a_secret(data: bytes) -> bool:
    return commit_policy.objection("original", None, data, allow_secret=False) is not None


def _zips_a_secret(data: bytes, source: Source) -> bool:
    """Office files are ZIP archives, and compression hides a secret from a scan of their bytes."""
    if not data.startswith(b"PK\3\4"):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in sources.in_archive(archive, source):
            if isinstance(member, Skipped):
                raise damaged(f"{member.item} cannot be checked for secrets.", member.reason)
            inner = member.read(limits.ORIGINAL_BYTES)
            if member.suffix == ".xml":
                inner = re.sub(rb"<[^<>]*>", b"", re.sub(rb"</(?:\w+:)?(?:p|si|c|v)>", b"\n", inner))
            if _holds_a_secret(inner):
                return True
    return False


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
