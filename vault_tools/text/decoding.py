"""Turns bytes into text and back, in the encodings that people save."""

import codecs
import re

from vault_tools.errors import VaultError

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(data: bytes, name: str) -> str:
    mark, encoding = encoding_of(data)
    # A program that adds a byte order mark may be given a file that has one already.
    text = data[len(mark) :].decode(encoding, "replace").lstrip("\ufeff")
    if not encoding.startswith("utf") and len(re.findall("[\x01-\x08\x0e-\x1a]", text)) * 50 > len(text):
        text = "\0"
    if "\0" in text:
        raise VaultError("bad_input", f"{name} is binary, not text.", "Rename it, or save it as UTF-8 text.")
    return text


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding that `original` was saved in, or in UTF-8 where that cannot hold it."""
    mark, encoding = encoding_of(original)
    try:
        encoded = mark + text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode()
    return encoded if encoding_of(encoded)[1] == encoding else text.encode()


def well_formed(text: str) -> str:
    """`text` with bytes that the locale escaped put back, and half surrogate pairs replaced."""
    if text.isascii() or not re.search("[\ud800-\udfff]", text):
        return text
    try:
        return text.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def with_line_feeds(text: str) -> str:
    """Lines that end in a lone CR are given LF. CRLF stays, and so does a CR inside a line."""
    return text if "\n" in text else text.replace("\r", "\n")


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, if there is one, and the codec for what follows it."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    head = data[:2000]
    for zeros, others, encoding in ((1, 0, "utf-16-le"), (0, 1, "utf-16-be")):
        # The other byte is zero in only a few characters, such as 一 and 😀.
        if (head[zeros::2].count(0) - 4 * head[others::2].count(0)) * 4 > len(head) > 3:
            return b"", encoding
    try:
        data.decode()
    except UnicodeDecodeError:
        return b"", _legacy_encoding(data[:100_000])
    return b"", "utf-8"


def _legacy_encoding(data: bytes) -> str:
    """Statistical detectors are unreliable on notes this short, so the common cases come first."""
    runs = re.findall(rb"[\x80-\xff]+", data)
    high = sum(map(len, runs))
    if data.decode(errors="replace").count("\ufffd") * 10 < high:
        return "utf-8"
    if 2 * sum(len(run) for run in runs if len(run) > 1) <= high:
        return "cp1252"
    pairs = re.findall(rb"[\xa1-\xa3\xb0-\xf7][\xa1-\xfe]", data)
    if 2 * len(pairs) > 0.85 * high and data.decode("gb18030", "replace").count("\ufffd") < 2:
        return "gb18030"
    if max(map(len, runs)) <= 3 and high * 4 < len(data):
        return "cp1252"

    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return best.encoding if best else "cp1252"
