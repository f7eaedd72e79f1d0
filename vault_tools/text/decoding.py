"""Turns bytes into text and back, in the encodings that people save."""

import codecs
import io
import json
import re
from typing import IO

from vault_tools.errors import VaultError

_MARK = "\ufeff"
_BIG_ENDIAN_MARKS = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# A stream may be larger than memory, so only its start decides its encoding.
_STREAM_HEAD_BYTES = 65_536
# chardetng takes its preference as a top-level domain. This one stands for Windows-1252, which format 1
# documents. Without it, the "ï" of a short English note is taken for a Baltic letter.
_WESTERN_DOMAIN = b"edu"
# By these names the web means the larger Windows code pages, and Python the smaller standards.
_PYTHON_CODECS = {"EUC-KR": "cp949", "Shift_JIS": "cp932", "Big5": "big5hkscs"}
# Nearly any bytes decode in some code page. Text has fewer of these than one in fifty characters.
_CONTROLS = "[\x01-\x08\x0e-\x1a]"
_CHARS_PER_CONTROL = 50
# Without a mark, these are named from four bytes alone, and a binary file may start the same way.
_UNMARKED_WIDE_CODECS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_BINARY_SAMPLE_CHARS = 1000


def decode(data: bytes, name: str) -> str:
    """Return the text of a file, without a byte order mark. Raises VaultError if the file is binary."""
    codec = codec_of(data)
    text = _text_in(codec, data)
    if _is_binary(text, codec):
        raise VaultError("bad_input", f"{name} is binary, not text.", "Rename it, or save it as UTF-8 text.")
    return text


def decode_unicode(data: bytes) -> str:
    """Return `data` read as UTF-8, UTF-16 or UTF-32. It never fails, and never guesses a code page."""
    return _text_in(json.detect_encoding(data), data)


def decode_stream(stream: IO[bytes]) -> IO[str]:
    """Return a seekable stream as text, from its start and without a byte order mark. It never fails."""
    head = stream.read(_STREAM_HEAD_BYTES)
    stream.seek(0)
    codec = codec_of(head, is_whole=len(head) < _STREAM_HEAD_BYTES)
    return io.TextIOWrapper(stream, codec, "replace")


def encode_like(original: bytes, text: str) -> bytes:
    """Return an edit of a file as `encode_or_convert` does. Raises VaultError if the file is damaged."""
    codec = codec_of(original)
    if not _is_intact(original, codec):
        message = f"The file has bytes that are not valid as {codec}, and a change would lose them."
        hint = "Check its text in an editor, save it as UTF-8, and run the command again."
        raise VaultError("bad_input", message, hint)
    return encode_or_convert(original, text)


def encode_or_convert(original: bytes, text: str) -> bytes:
    """Return `text` in the encoding of `original`, or in UTF-8 if it would not read back from that."""
    codec = codec_of(original)
    if original.startswith(_BIG_ENDIAN_MARKS):
        # Python's codecs that write a mark use the byte order of the machine.
        encoded = (_MARK + text).encode(f"{codec}-be", "replace")
    else:
        encoded = text.encode(codec, "replace")
    if _text_in(codec_of(encoded), encoded) == text:
        return encoded
    return text.encode()


def well_formed(text: str) -> str:
    """Return `text` with bytes that the locale escaped put back, and half surrogate pairs replaced."""
    if text.isascii() or not re.search("[\ud800-\udfff]", text):
        return text
    try:
        return text.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def with_line_feeds(text: str) -> str:
    """Return `text` with LF for line ends that are a lone CR. CRLF stays, and so does a CR inside a line."""
    if "\n" in text:
        return text
    return text.replace("\r", "\n")


def newline_of(text: str) -> str:
    """Return the line end of the first line: CRLF or LF."""
    first_line = text.partition("\n")[0]
    return "\r\n" if first_line.endswith("\r") else "\n"


def codec_of(data: bytes, is_whole: bool = True) -> str:
    """Return the Python codec for `data`, which may stop in the middle of a character unless it `is_whole`.

    The standard library tells the forms of Unicode apart, and chardetng, Firefox's detector, the code pages.
    """
    codec = json.detect_encoding(data)
    # No code page has a NUL in its text, and looking for one in a large binary file takes seconds.
    if codec != "utf-8" or b"\0" in data or _is_utf8(data, is_whole):
        return codec

    from chardetng_py import EncodingDetector  # type: ignore[import-untyped]

    detector = EncodingDetector()
    detector.feed(data, last=is_whole)
    name = detector.guess(tld=_WESTERN_DOMAIN, allow_utf8=False)
    return _PYTHON_CODECS.get(name, name)


def _is_intact(data: bytes, codec: str) -> bool:
    """Return whether the text that `data` has in `codec` stands for all of its bytes."""
    try:
        text = data.decode(codec)
    except UnicodeError:
        return False
    # Some code pages have two spellings of one character, and write only one of them.
    return codec.startswith("utf") or text.encode(codec, "replace") == data


def _is_utf8(data: bytes, is_whole: bool) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, final=is_whole)
    except UnicodeDecodeError:
        return False
    return True


def _text_in(codec: str, data: bytes) -> str:
    # A program that adds a byte order mark may be given a file that has one already.
    return data.decode(codec, "replace").lstrip(_MARK)


def _is_binary(text: str, codec: str) -> bool:
    """Return whether `text` is only what the bytes of a binary file look like in `codec`."""
    if "\0" in text:
        return True
    if codec in _UNMARKED_WIDE_CODECS:
        # Binary bytes pair up into rare characters, which would hide the words in them from an erasure.
        sample = text[:_BINARY_SAMPLE_CHARS]
        return len(re.findall("[\x01-\xff]", sample)) <= len(sample) / 2
    if codec.startswith("utf"):
        return False
    return len(re.findall(_CONTROLS, text)) * _CHARS_PER_CONTROL > len(text)
