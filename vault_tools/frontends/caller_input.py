"""Reads the bytes that a caller supplies: a file that it names, or a hook's standard input.

A command that the resident process answers imports this, so it uses only what is loaded already.
"""

import os
import sys
import time

from vault_tools.vault.limits import FILE_BYTES, HOOK_BYTES

_STDIN = 0
_READ_BYTES = 64 * 1024


def read_file(name: str) -> bytes:
    """Return a file's bytes, cut off just past the limit. Only `-` is standard input."""
    if name == "-":
        with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
            return stream.read(FILE_BYTES + 1)
    with open(name, "rb") as stream:
        return stream.read(FILE_BYTES + 1)


def read_hook_input(seconds: float | None = None) -> bytes:
    """Return a hook's input. With `seconds`, which needs Unix, return what has arrived by then.

    A host may never close the pipe. The read is unbuffered, so a thread that waits in it holds no lock.
    """
    deadline = None if seconds is None else time.monotonic() + seconds
    data = bytearray()
    try:
        while len(data) < HOOK_BYTES and not os.isatty(_STDIN):
            if deadline is not None and not _has_input_by(deadline):
                break
            piece = os.read(_STDIN, min(_READ_BYTES, HOOK_BYTES - len(data)))
            if not piece:
                break
            data += piece
    except OSError:
        return b""
    return bytes(data)


def _has_input_by(deadline: float) -> bool:
    import select

    readable, _, _ = select.select([_STDIN], [], [], max(0, deadline - time.monotonic()))
    return bool(readable)
