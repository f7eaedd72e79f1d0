"""Writes a hook's small private files: with no lock and no fsync, since the client is waiting."""

import os

PRIVATE_FILE = 0o600

_PRIVATE_FOLDER = 0o700


def make_folder(folder: str) -> None:
    """Create `folder`, and any missing parent, for this user alone."""
    if not os.path.isdir(folder):
        make_folder(os.path.dirname(folder))
        os.makedirs(folder, _PRIVATE_FOLDER, exist_ok=True)


def replace(file: str, data: bytes) -> None:
    """Replace a file, so that a reader sees the old bytes or the new."""
    folder = os.path.dirname(file)
    make_folder(folder)
    pending = os.path.join(folder, f".{os.getpid()}")
    with open(pending, "wb", opener=_open_private) as stream:
        stream.write(data)
    os.replace(pending, file)


def append(file: str, data: bytes) -> None:
    """Add to the end of a file, in one write."""
    make_folder(os.path.dirname(file))
    with open(file, "ab", buffering=0, opener=_open_private) as stream:
        stream.write(data)


def _open_private(name: str, flags: int) -> int:
    return os.open(name, flags, PRIVATE_FILE)
