"""What a file says once it is unsealed, decompressed and decoded."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from vault_tools.errors import VaultError
from vault_tools.text.decoding import decode, encode_like
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets import sealing

_UNPACKED_BYTES = 200_000_000
_NESTING = 3
_PACKED = (b"%PDF", b"PK\x03\x04", b"\x1f\x8b")


class Content:
    """One version of a file. `text` is None if it is binary. Raises VaultError if it cannot be unsealed."""

    def __init__(self, path: str, data: bytes, keys: sealing.Keys) -> None:
        self.path, self.name, self._keys = path, path.rpartition("/")[2], keys
        self.envelope = envelope_of(path, data)
        if self.envelope:
            self.name, data = keys.unseal(self.envelope)
        self.data, self.text = data, _text(data)

    @cached_property
    def document(self) -> Document | None:
        with suppress(VaultError):
            if self.text and self.path.lower().endswith(".md"):
                return documents.parse(
                    self.path.removesuffix(self.path.rpartition("/")[2]) + self.name, self.data
                )
        return None

    @cached_property
    def readable(self) -> str:
        return self.text if self.text is not None else "\n".join(_extracted(self.data, _NESTING))

    @property
    def id(self) -> str | None:
        entry = self.envelope or self.document
        return entry.id if entry else None

    def with_text(self, text: str) -> bytes:
        """In the encoding that it had. Bytes that did not decode stay as they were."""
        if encode_like(self.data, self.text or "") == self.data or "\ufffd" not in text:
            return encode_like(self.data, text)
        odd = re.findall("[\udc80-\udcff]+", self.data.decode(errors="surrogateescape"))
        if len(odd) == len(re.findall("\ufffd+", text)):
            text = re.sub("\ufffd+", lambda _: odd.pop(0), text)
        return text.encode(errors="surrogateescape")

    def stored(self, data: bytes, name: str) -> bytes:
        """`data`, sealed if this was."""
        return self._keys.seal(name, data, self.id or "") if self.envelope else data


def envelope_of(path: str, data: bytes) -> Document | None:
    with suppress(VaultError):
        if b"\nsealed: " in data[:4096] and (document := documents.parse(path, data)).sealed:
            return document
    return None


def _text(data: bytes) -> str | None:
    with suppress(VaultError):
        return None if data.startswith(_PACKED) else decode(data, "")
    return None


def _extracted(data: bytes, depth: int) -> Iterator[str]:
    """The runs of text in a binary file, and in whatever is packed inside it."""
    yield from re.findall("[^\x00-\x08\x0e-\x1f\ufffd]{6,}", data.decode(errors="replace"))
    yield from (run.decode("utf-16-le") for run in re.findall(rb"(?:[ -~]\0){6,}", data))
    for inner in _unpacked(data) if depth else ():
        if (text := _text(inner)) is None:
            yield from _extracted(inner, depth - 1)
        else:
            # A word processor may break a word with markup at any letter.
            yield from (text, re.sub("<[^<>]*>", "", re.sub("</w:p>", "\n", text)))


def _unpacked(data: bytes) -> Iterator[bytes]:
    """A damaged container gives what could be read of it; its raw bytes have been searched already."""
    with suppress(Exception):
        if data.startswith(b"\x1f\x8b"):
            yield gzip.GzipFile(fileobj=io.BytesIO(data)).read(_UNPACKED_BYTES)
        elif data.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            yield from (archive.open(member).read(_UNPACKED_BYTES) for member in archive.infolist())
        elif data.startswith(b"%PDF"):
            for stream in re.findall(rb"stream\r?\n(.*?)endstream", data, re.DOTALL):
                with suppress(zlib.error):
                    yield zlib.decompressobj().decompress(stream, _UNPACKED_BYTES)
            from pypdf import PdfReader

            yield from (page.extract_text().encode() for page in PdfReader(io.BytesIO(data)).pages)
