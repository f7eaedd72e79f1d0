"""Finds the text in a binary file, and in whatever is compressed inside it."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode

# These two bound what a compression bomb can cost.
_UNPACKED_BYTES = 200_000_000
_NESTING = 3

_GZIP = b"\x1f\x8b"
_PDF = b"%PDF"
_ZIP_MEMBER = b"PK\x03\x04"
# As with the `strings` program, a shorter run is taken for chance.
_UTF8_RUN = re.compile("[^\x00-\x08\x0e-\x1f\ufffd]{6,}")
_UTF16_RUN = re.compile(rb"(?:[ -~]\0){6,}")


def text_or_none(data: bytes) -> str | None:
    """Return the text of a text file, or None for a binary one."""
    if data.startswith((_GZIP, _PDF, _ZIP_MEMBER)):
        return None
    try:
        return decode(data, "")
    except VaultError:
        return None


def extract_text(data: bytes) -> str:
    """Return every run of text in a binary file, each on a line."""
    return "\n".join(_runs_of_text(data, _NESTING))


def _runs_of_text(data: bytes, depth: int) -> Iterator[str]:
    yield from _UTF8_RUN.findall(data.decode(errors="replace"))
    for run in _UTF16_RUN.findall(data):
        yield decode(run, "")
    if not depth:
        return
    for member in _unpack(data):
        text = text_or_none(member)
        if text is None:
            yield from _runs_of_text(member, depth - 1)
        else:
            yield text
            # A word processor may break a word with markup at any letter.
            yield re.sub("<[^<>]*>", "", text.replace("</w:p>", "\n"))


def _unpack(data: bytes) -> Iterator[bytes]:
    """Yield what a container holds. A damaged one gives what can be read; its raw bytes are searched too."""
    with suppress(Exception):
        if data.startswith(_GZIP):
            yield gzip.GzipFile(fileobj=io.BytesIO(data)).read(_UNPACKED_BYTES)
        elif data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in archive.infolist():
                yield archive.open(member).read(_UNPACKED_BYTES)
        elif data.startswith(_PDF):
            yield from _unpack_pdf(data)


def _unpack_pdf(data: bytes) -> Iterator[bytes]:
    for stream in re.findall(rb"stream\r?\n(.*?)endstream", data, re.DOTALL):
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(stream, _UNPACKED_BYTES)

    from pypdf import PdfReader

    for page in PdfReader(io.BytesIO(data)).pages:
        yield page.extract_text().encode()
