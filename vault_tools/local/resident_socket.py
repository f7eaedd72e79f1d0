"""Where the resident process listens, and how messages to and from it are framed.

Every command imports this before anything else, so it uses only what the interpreter has loaded already.
"""

import _socket
import os
import sys

from vault_tools.vault import limits

MAGIC = b"agent-memory "
MOST_BYTES = 2 * limits.FILE_BYTES
NAME = "socket"
# Installing writes this file anew, so code that was updated or lives elsewhere has another build.
BUILD = os.fsencode(f"{os.stat(__file__).st_mtime_ns} {os.path.realpath(__file__)}")

_HEADER_BYTES = len(MAGIC) + 9
_LONGEST_ADDRESS = 100


class Malformed(OSError):
    """The other side does not speak this protocol."""


def folder() -> str:
    """Inside the state folder, found without `platformdirs`, whose import takes longer than a search."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    state = os.environ.get("XDG_STATE_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.join(state, "agent-memory", "resident")


def is_private(place: str) -> bool:
    status = os.stat(place)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def attach(link: _socket.socket, listening: bool = False) -> None:
    """An address holds only about 100 bytes, so a longer one is given from inside its folder."""
    action, address = link.bind if listening else link.connect, os.path.join(folder(), NAME)
    if len(os.fsencode(address)) <= _LONGEST_ADDRESS:
        action(address)
        return
    before = os.getcwd()
    os.chdir(folder())
    try:
        action(NAME)
    finally:
        os.chdir(before)


def connect(seconds: float) -> _socket.socket | None:
    """None if nobody listens, or if the folder is open to other users."""
    try:
        if sys.platform == "win32" or not is_private(folder()):
            return None
        link = _socket.socket(_socket.AF_UNIX)
    except OSError:
        return None
    try:
        link.settimeout(seconds)
        attach(link)
    except OSError:
        link.close()
        return None
    return link


def send(link: _socket.socket, *fields: bytes) -> None:
    """The size in eight digits, then each field after its own size."""
    body = b"".join(b"%08x%b" % (len(field), field) for field in fields)
    link.sendall(b"%b%08x\n%b" % (MAGIC, len(body), body))


def receive(link: _socket.socket, most: int = sys.maxsize) -> list[bytes]:
    header = _exactly(link, _HEADER_BYTES, MAGIC)
    if (size := _size(header[len(MAGIC) : -1])) > most:
        raise Malformed(f"it has {size:,} bytes, and the limit is {most:,}")
    body, fields, start = _exactly(link, size), [], 0
    while start < size:
        end = start + 8 + _size(body[start : start + 8])
        fields.append(body[start + 8 : end])
        start = end
    if start != size or not fields:
        raise Malformed("its fields do not add up to its size")
    return fields


def tell(verb: str, seconds: float = 60) -> bytes | None:
    """The answer to `status`, `stop` or `restart`, once that is done; None if no resident process runs.

    A restart is how an erasure gets its text out of that process's memory. Raises OSError on no answer.
    """
    if (link := connect(seconds)) is None:
        return None
    try:
        send(link, verb.encode())
        answer = receive(link)[-1]
        link.recv(1)
    finally:
        link.close()
    return answer


def read_file(name: str) -> bytes:
    """What a caller names as input, cut off just past the limit. Only `-` is standard input."""
    with open(sys.stdin.fileno() if name == "-" else name, "rb", closefd=name != "-") as stream:
        return stream.read(limits.FILE_BYTES + 1)


def _size(digits: bytes) -> int:
    if len(digits) != 8 or digits.strip(b"0123456789abcdef"):
        raise Malformed("a size is not eight hexadecimal digits")
    return int(digits, 16)


def _exactly(link: _socket.socket, size: int, start: bytes = b"") -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (piece := link.recv(min(size - len(data), 1 << 20))):
            raise ConnectionError("the other side hung up")
        data += piece
        if not start.startswith(data[: len(start)]):
            raise Malformed(f"it does not start with {start.decode()!r}")
    return bytes(data)
