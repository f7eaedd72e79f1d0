"""Where the resident process listens, and how messages to and from it are framed.

A message is MAGIC, the size of its body, a newline, and the body: each field after its own size.
Every command imports this before anything else, so it uses only what the interpreter has loaded already.
"""

import _socket
import os
import sys

from vault_tools.vault import limits

MAGIC = b"agent-memory "
# Room for the largest input file, and as much again for the arguments and the environment.
MAX_REQUEST_BYTES = 2 * limits.FILE_BYTES
# Installing writes this file anew, so code that was updated or lives elsewhere has another build.
BUILD = os.fsencode(f"{os.stat(__file__).st_mtime_ns} {os.path.realpath(__file__)}")
# A stop or a restart waits for the command in hand.
STOP_SECONDS = 60

_SOCKET_NAME = "socket"
_SIZE_DIGITS = 8
_HEADER_BYTES = len(MAGIC) + _SIZE_DIGITS + len(b"\n")
_READ_BYTES = 1024 * 1024
# A Unix socket's address holds 104 bytes on macOS and 108 on Linux.
_MAX_ADDRESS_BYTES = 100
_GROUP_AND_OTHERS = 0o077


class Malformed(OSError):
    """The other side does not speak this protocol."""


def folder() -> str:
    """Return the socket's folder, found without `platformdirs`, whose import takes longer than a search."""
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    state = os.environ.get("XDG_STATE_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.join(state, "agent-memory", "resident")


def address() -> str:
    """Return the socket's path."""
    return os.path.join(folder(), _SOCKET_NAME)


def attach(link: _socket.socket, listening: bool = False) -> None:
    """Connect `link` to the address, or bind it there. A long address is given from inside its folder."""
    attach_to = link.bind if listening else link.connect
    if len(os.fsencode(address())) <= _MAX_ADDRESS_BYTES:
        attach_to(address())
        return
    working_folder = os.getcwd()
    os.chdir(folder())
    try:
        attach_to(_SOCKET_NAME)
    finally:
        os.chdir(working_folder)


def connect(seconds: float) -> _socket.socket | None:
    """Return a connection, or None if nobody listens or the folder is open to other users."""
    try:
        if sys.platform == "win32" or not _is_private(folder()):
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
    """Send one message."""
    body = b"".join(_format_size(len(field)) + field for field in fields)
    link.sendall(MAGIC + _format_size(len(body)) + b"\n" + body)


def receive(link: _socket.socket, max_bytes: int = sys.maxsize) -> list[bytes]:
    """Return the fields of the next message."""
    header = _read_exactly(link, _HEADER_BYTES, prefix=MAGIC)
    size = _parse_size(header[len(MAGIC) : -1])
    if size > max_bytes:
        raise Malformed(f"it has {size:,} bytes, and the limit is {max_bytes:,}")
    return _split_fields(_read_exactly(link, size))


def tell(verb: str, seconds: float = STOP_SECONDS) -> bytes | None:
    """Return the answer to `status`, `stop` or `restart` once it is done; None if no resident process runs.

    A restart is how an erasure gets its text out of that process's memory. Raises OSError on no answer.
    """
    link = connect(seconds)
    if link is None:
        return None
    try:
        send(link, verb.encode())
        answer = receive(link)[-1]
        # The connection closes when the work is done.
        link.recv(1)
    finally:
        link.close()
    return answer


def _is_private(path: str) -> bool:
    status = os.stat(path)
    return status.st_uid == os.getuid() and not status.st_mode & _GROUP_AND_OTHERS


def _format_size(size: int) -> bytes:
    return b"%0*x" % (_SIZE_DIGITS, size)


def _parse_size(digits: bytes) -> int:
    if len(digits) != _SIZE_DIGITS or digits.strip(b"0123456789abcdef"):
        raise Malformed("a size is not eight hexadecimal digits")
    return int(digits, 16)


def _split_fields(body: bytes) -> list[bytes]:
    fields = []
    position = 0
    while position < len(body):
        start = position + _SIZE_DIGITS
        end = start + _parse_size(body[position:start])
        fields.append(body[start:end])
        position = end
    if position != len(body) or not fields:
        raise Malformed("its fields do not add up to its size")
    return fields


def _read_exactly(link: _socket.socket, size: int, prefix: bytes = b"") -> bytes:
    """Return the next `size` bytes. Fail as soon as they differ from `prefix`, without waiting for more."""
    data = bytearray()
    while len(data) < size:
        piece = link.recv(min(size - len(data), _READ_BYTES))
        if not piece:
            raise ConnectionError("the other side hung up")
        data += piece
        if not prefix.startswith(data[: len(prefix)]):
            raise Malformed(f"it does not start with {prefix.decode()!r}")
    return bytes(data)
