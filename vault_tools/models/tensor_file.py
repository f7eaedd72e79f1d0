"""Reads a safetensors file in place. Its own library would copy all of it to read a few rows."""

import json
import mmap
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Tensors: TypeAlias = dict[str, NDArray[Any]]

# What reading a missing or damaged file raises.
UNREADABLE = (OSError, ValueError, KeyError, TypeError)

# The file starts with the length of its JSON header, in this many bytes.
_HEADER_LENGTH_BYTES = 8
_NUMPY_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "U8": "u1", "I8": "i1", "I32": "<i4", "I64": "<i8"}


def map_tensors(path: Path) -> Tensors:
    """Return the file's arrays, mapped into memory."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    body_start = _HEADER_LENGTH_BYTES + int.from_bytes(data[:_HEADER_LENGTH_BYTES], "little")
    header = json.loads(data[_HEADER_LENGTH_BYTES:body_start])
    header.pop("__metadata__", None)
    body = memoryview(data)[body_start:]
    tensors = {}
    for name, spec in header.items():
        start, end = spec["data_offsets"]
        tensors[name] = np.frombuffer(body[start:end], _NUMPY_TYPES[spec["dtype"]]).reshape(spec["shape"])
    return tensors
