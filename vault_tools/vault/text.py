"""Between bytes and text: encodings as people save them, and the revision of a file's bytes."""

import codecs
import hashlib
import re

from vault_tools.errors import VaultError

NEW = "new"

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def revision_of(data: bytes | None) -> str:
    """The Git blob id of these bytes, or `new` for a file that does not exist."""
    if data is None:
        return NEW
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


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


def one_line(text: str, limit: int = 80) -> str:
    """The start of `text`, cut between words, with no line break or control character."""
    line = " ".join(re.sub("[\x00-\x1f\x7f-\x9f]", " ", text[: limit * 20]).split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit // 2, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(",;:") + "…"


def escaped(text: str) -> str:
    """With escape codes, other controls, and the marks that reorder text on screen written out."""
    active = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
    return re.sub(active, lambda found: f"\\u{ord(found[0]):04x}", text)


def fenced(text: str, language: str = "") -> str:
    """In a fence longer than any run of backticks inside, which the text therefore cannot close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def gist(text: str) -> str:
    """Alike for texts that differ only in spacing and in the case of plain words. Code stays exact."""
    text = text.strip().replace("\r\n", "\n")
    if "\n " in text or "\n\t" in text or "```" in text:
        return text
    words = re.findall(r"`[^`\n]*`|\S+", text.rstrip(".。"))
    return " ".join(word.casefold() if word.rstrip(".,;:!?").isalpha() else word for word in words)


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
