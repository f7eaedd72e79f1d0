"""Lists and reads files exactly as they are on disk: no link is followed and nothing is ignored."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path


def files_in(root: Path) -> Iterator[tuple[str, Path]]:
    """Yield every file and link below `root` but for `.git`, each after its relative path.

    A folder that cannot be listed is an error.
    """
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        for entry in sorted(os.scandir(root / folder), key=lambda entry: entry.name):
            if entry.name == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name, Path(entry.path)


def read_file(file: Path) -> bytes | None:
    """Return the bytes that Git would store, so for a link its target's name. None for a pipe or no file."""
    try:
        mode = file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(file))
    if not stat.S_ISREG(mode):
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.readall()
