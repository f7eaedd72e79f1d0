"""Stores named arrays in one file under a checksum, so that it is read whole and right, or not at all.

The file holds `FORMAT`, a CRC-32 of the rest, a line of JSON that lists the arrays, and then their bytes.
"""

import json
import math
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Raise the number whenever files, passages or terms would be indexed differently.
FORMAT = b"agent-memory index 7\n"
TEMPORARY_SUFFIX = ".tmp"
_CHECKSUM_BYTES = 4

Arrays = Mapping[str, NDArray[Any]]


def from_bytes(data: bytes) -> NDArray[np.uint8]:
    """Return `data` as an array, without copying it."""
    return np.frombuffer(data, np.uint8)


def to_bytes(array: NDArray[np.uint8]) -> bytes:
    """Return the bytes of a whole array from `from_bytes` or `load`, without copying them."""
    return array.base if isinstance(array.base, bytes) else array.tobytes()


def save(path: Path, arrays: Arrays) -> bool:
    """Publish the file atomically. Return False where that fails, as in a sandbox or on a full disk."""
    listing = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    contents = [array.tobytes() for array in arrays.values()]
    body = b"".join([json.dumps(listing).encode(), b"\n", *contents])
    temporary = path.with_name(random_name(TEMPORARY_SUFFIX))
    try:
        _create_private_parents(path)
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
        with open(descriptor, "wb") as file:
            file.writelines([_header(body), body])
        temporary.replace(path)
    except OSError:
        remove(temporary)
        return False
    return True


def load(path: Path) -> Arrays | None:
    """Return the file's arrays, or None if it is missing, damaged or of another format."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    body_start = len(FORMAT) + _CHECKSUM_BYTES
    body = memoryview(data)[body_start:]
    if not body or data[:body_start] != _header(body):
        return None
    offset = data.index(b"\n", body_start) + 1
    arrays = {}
    for name, dtype, shape in json.loads(data[body_start:offset]):
        end = offset + np.dtype(dtype).itemsize * math.prod(shape)
        # With bytes of its own, an array is aligned, and `to_bytes` need not copy it.
        arrays[name] = np.ndarray(shape, dtype, data[offset:end])
        offset = end
    return arrays


def remove(path: Path) -> None:
    """Delete the file, if that is possible."""
    with suppress(OSError):
        path.unlink()


def random_name(suffix: str) -> str:
    """Return a file name that no other process will choose."""
    return os.urandom(8).hex() + suffix


def _header(body: bytes | memoryview) -> bytes:
    return FORMAT + zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)


def _create_private_parents(path: Path) -> None:
    """Create the missing folders above `path`. `mkdir(parents=True)` would make only the last one private."""
    missing = [folder for folder in path.parents if not os.path.isdir(folder)]
    for folder in reversed(missing):
        folder.mkdir(mode=0o700, exist_ok=True)
