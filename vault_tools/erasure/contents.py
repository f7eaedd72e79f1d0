"""What one version of a file says, once it is unsealed and decoded."""

import re
from contextlib import suppress
from functools import cached_property

from vault_tools.erasure import binary_files
from vault_tools.errors import VaultError
from vault_tools.text.decoding import codec_of, encode_or_convert
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.secrets import sealing

# Every version is asked for its id and whether it is sealed, so only its start is looked at.
FRONT_MATTER_BYTES = 4096

_REPLACED_RUN = re.compile("\ufffd+")
_ESCAPED_RUN = re.compile("[\udc80-\udcff]+")


class Content:
    """One version of a file. Making it raises VaultError if the file cannot be unsealed.

    `name` and `data` are those inside the `envelope`, if it is sealed. `text` is None if it is binary.
    """

    def __init__(self, path: str, data: bytes, keys: sealing.Keys) -> None:
        self.path = path
        self.envelope = envelope_of(path, data)
        self.name = path.rpartition("/")[2]
        self.data = data
        if self.envelope:
            self.name, self.data = keys.unseal(self.envelope)
        self.text = binary_files.text_or_none(self.data)
        self._keys = keys

    @cached_property
    def document(self) -> Document | None:
        """Return it as an entry, or None if it is not one."""
        if not self.text or not self.path.lower().endswith(".md"):
            return None
        folder, slash, _ = self.path.rpartition("/")
        return documents.try_parse(folder + slash + self.name, self.data)

    @cached_property
    def readable(self) -> str:
        """Return its text, or of a binary file all the text that can be found in it."""
        if self.text is None:
            return binary_files.extract_text(self.data)
        return self.text

    @cached_property
    def second_reading(self) -> str:
        """Return, for a text file that is not plain UTF-8, the text that it has if taken as binary.

        Its encoding is a guess. One damaged byte makes UTF-8 read as a code page, and a binary file can
        pass for UTF-16. Either would hide its words from a search.
        """
        if self.text is None or self.text.isascii() or self.data.endswith(self.text.encode()):
            return ""
        return binary_files.extract_text(self.data)

    @property
    def id(self) -> str | None:
        """Return the entry's id, if it has one."""
        entry = self.envelope or self.document
        return entry.id if entry else None

    def encode(self, text: str) -> bytes:
        """Return an edit of its text in the encoding that it had. Bytes that did not decode stay the same."""
        if "\ufffd" in text and encode_or_convert(self.data, self.text or "") != self.data:
            with suppress(UnicodeError):
                return self._encode_with_undecoded_bytes(text)
        return encode_or_convert(self.data, text)

    def seal_again(self, data: bytes, name: str) -> bytes:
        """Return `data` as it is to be stored: sealed under `name` if this version was sealed."""
        if self.envelope:
            return self._keys.seal(name, data, self.id or "")
        return data

    def _encode_with_undecoded_bytes(self, text: str) -> bytes:
        codec = codec_of(self.data)
        exact = self.data.decode(codec, "surrogateescape")
        runs = _ESCAPED_RUN.findall(exact)
        if len(runs) == len(_REPLACED_RUN.findall(text)):
            restored = _REPLACED_RUN.sub(lambda _: runs.pop(0), text)
        else:
            # Some of them were cut out, so each line that stays is looked up.
            exact_lines = dict(zip((self.text or "").split("\n"), exact.split("\n"), strict=False))
            restored = "\n".join(exact_lines.get(line, line) for line in text.split("\n"))
        return restored.encode(codec, "surrogateescape")


def envelope_of(path: str, data: bytes) -> Document | None:
    """Return the outside of a sealed file, or None if the file is not sealed."""
    if b"\nsealed: " not in data[:FRONT_MATTER_BYTES]:
        return None
    try:
        document = documents.parse(path, data)
    except VaultError:
        return None
    return document if document.sealed else None


def id_in(data: bytes) -> str | None:
    """Return the id in a file's front matter, without the cost of parsing it."""
    found = re.match(rb"---\r?\n(?:(?!---).*\n)*?id: *(\S+)", data[:FRONT_MATTER_BYTES])
    return found[1].decode(errors="replace") if found else None
