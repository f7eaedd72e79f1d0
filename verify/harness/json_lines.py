"""Reads the JSON Lines files of the labelled sets."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_rows(file: Path) -> Iterator[Row]:
    """Yield the object on each line of a file, which is compressed if its name ends in `.xz`."""
    with lzma.open(file) if file.suffix == ".xz" else file.open("rb") as lines:
        yield from (json.loads(line) for line in lines if line.strip())
