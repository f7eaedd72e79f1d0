"""Reads any other file: its bytes are kept, beside a note with whatever text can be read from them."""

import io
import re
import zipfile
from datetime import UTC

from vault_tools.exchange import sources
from vault_tools.exchange.items import (
    Found,
    Item,
    Notice,
    Options,
    Skipped,
    damage_error,
    name_part,
    split_text,
)
from vault_tools.exchange.readers import markdown_notes, text_extraction
from vault_tools.exchange.readers.text_extraction import Content
from vault_tools.exchange.sources import Source
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault import commit_policy, limits
from vault_tools.vault.format import markdown
from vault_tools.vault.secrets.detection import mask_secrets

# More than any file system allows in a name, so only an archive's member is ever cut.
_HEADING_CHARS = 300
_ZIP_MAGIC = b"PK\3\4"
# A line that would be read as a fence or a heading of the note.
_MARKDOWN_STRUCTURE = re.compile(r"(?m)^[^\S\n]*+(```|~~~|#)")
# In Office XML: the end of a paragraph, a shared string, a cell or a value.
_XML_TEXT_END = re.compile(rb"</(?:\w+:)?(?:p|si|c|v)>")
_XML_TAG = re.compile(rb"<[^<>]*>")

_NEEDS_EXTRA = (
    "PDF and DOCX files were kept unread. "
    "To search them, run `memory install --extra documents` and import again."
)


def read(source: Source, options: Options) -> Found:
    """Yield the file's text as notes. The first carries the original, unless that holds a secret."""
    data = source.read(limits.ORIGINAL_BYTES)
    # This comes first, since it also refuses an archive that is unsafe for the extractors to open.
    has_zipped_secret = _zip_holds_secret(data, source)
    content = Content()
    try:
        content = text_extraction.extract(data, source.suffix)
    except ImportError:
        yield Notice(_NEEDS_EXTRA)
    except Exception as error:
        # The libraries raise all kinds of errors on a damaged file.
        cause = one_line(str(error)) or type(error).__name__
        yield Skipped(f"{source.origin} (its text)", f"It cannot be read ({cause}), so it is not searchable.")

    text = well_formed(content.text).replace("\0", "")
    # Masked before it is split: half a secret would no longer be recognised.
    masked = mask_secrets(text, options.personal)
    is_binary = not text or b"\0" in data or source.suffix in text_extraction.DOCUMENT_EXTRACTORS
    original: bytes | None = data
    if has_zipped_secret or masked != text or (is_binary and _holds_secret(data)):
        original = None
        reason = "It holds a secret, or data that this vault masks, so only its masked text is kept."
        yield Skipped(f"{source.origin} (the original)", reason)

    for number, part in enumerate(split_text(masked), 1):
        yield Item(
            area="imports",
            folders=source.folder,
            name=name_part(source.name, number),
            text=_compose_note(name_part(one_line(source.name, _HEADING_CHARS), number), part),
            identity=identify(source, number),
            origin=name_part(source.origin, number),
            date=_creation_time(content, source),
            keeps_name=True,
            original=original if number == 1 else None,
        )


def identify(source: Source, number: int = 1) -> str:
    """Return the identity of one of the notes with a file's text."""
    return f"{source.origin} as a file {number}"


def _compose_note(heading: str, body: str) -> str:
    if _MARKDOWN_STRUCTURE.search(body):
        body = markdown.verbatim(body)
    return f"---\nkind: note\n---\n# {heading}\n\n{body}".rstrip() + "\n"


def _creation_time(content: Content, source: Source) -> float:
    if content.created is None:
        return markdown_notes.date_of(source)
    return content.created.replace(tzinfo=content.created.tzinfo or UTC).timestamp()


def _holds_secret(data: bytes) -> bool:
    return commit_policy.objection("original", None, data, allow_secret=False) is not None


def _zip_holds_secret(data: bytes, source: Source) -> bool:
    """Return whether the file is a ZIP archive with a secret in one of its members.

    Office files are such archives, and compression hides a secret from a scan of their bytes.
    """
    if not data.startswith(_ZIP_MAGIC):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in sources.list_archive(archive, source):
            if isinstance(member, Skipped):
                raise damage_error(f"{member.item} cannot be checked for secrets.", member.reason)
            unpacked = member.read(limits.ORIGINAL_BYTES)
            if member.suffix == ".xml":
                # A change of formatting puts tags in the middle of a word.
                unpacked = _XML_TAG.sub(b"", _XML_TEXT_END.sub(b"\n", unpacked))
            if _holds_secret(unpacked):
                return True
    return False
