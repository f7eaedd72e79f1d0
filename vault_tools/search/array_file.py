"""One file of named arrays under a checksum: it is either read whole and right, or not at all."""

import json
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Raise the number whenever files, passages or terms would be indexed differently.
FORMAT = b"agent-memory index 4\n"
UNFINISHED = ".tmp"

Arrays = Mapping[str, NDArray[Any]]


def from_bytes(data: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8)


def save(path: Path, arrays: Arrays) -> bool:
    """Publish the file atomically. False where that is impossible, as in a sandbox or on a full disk."""
    listing = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode()
    pieces = [listing + b"\n", *(array.tobytes() for array in arrays.values())]
    body = b"".join(pieces)
    unfinished = path.with_name(os.urandom(8).hex() + UNFINISHED)
    try:
        for folder in reversed([folder for folder in path.parents if not os.path.isdir(folder)]):
            folder.mkdir(mode=0o700, exist_ok=True)
        with open(
            os.open(unfinished, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600), "wb"
        ) as file:
            file.writelines([FORMAT, zlib.crc32(body).to_bytes(4), body])
        unfinished.replace(path)
    except OSError:
        remove(unfinished)
        return False
    return True


def load(path: Path) -> Arrays | None:
    """None for a file that is missing, damaged or of another format."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    start = len(FORMAT) + 4
    if data[:start] != FORMAT + zlib.crc32(memoryview(data)[start:]).to_bytes(4) or len(data) == start:
        return None
    offset = data.index(b"\n", start) + 1
    arrays = {}
    for name, dtype, shape in json.loads(data[start:offset]):
        array = np.ndarray(shape, dtype, data, offset)
        offset += array.nbytes
        arrays[name] = array if array.flags.aligned else array.copy()
    return arrays


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
