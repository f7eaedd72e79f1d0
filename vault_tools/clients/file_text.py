"""Reads an installed file as text that turns back into exactly the same bytes."""

from pathlib import Path

BYTE_ORDER_MARK = "\ufeff"


def read(path: Path) -> str:
    """Return the file as UTF-8 text, with its line ends, its byte order mark and any other bytes kept."""
    return path.read_bytes().decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    """Return the bytes that `read` turns into `text`."""
    return text.encode(errors="surrogateescape")


def split_mark(text: str) -> tuple[str, str]:
    """Return the byte order mark, which may be empty, and the text after it."""
    if text.startswith(BYTE_ORDER_MARK):
        return BYTE_ORDER_MARK, text.removeprefix(BYTE_ORDER_MARK)
    return "", text


def newline_in(text: str) -> str:
    """Return the line end for what is added to `text`: CRLF if it has one anywhere."""
    return "\r\n" if "\r\n" in text else "\n"
