"""The files of a project, as far as a premise check may see them."""

import os
import stat
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from vault_tools.vault import guarded_places
from vault_tools.vault.limits import FILE_BYTES

# A listing gives up after this many files and folders.
LISTED_ENTRIES = 100_000
# How much of what was read is cached, for the next check that names the same file.
_CACHED_BYTES = 32 * 1024 * 1024
_DEPENDENCY_FOLDERS = {"node_modules", "bower_components", "vendor", "site-packages", "Pods", "__pycache__"}
_BUILD_FOLDERS = {"target", "dist"}


class Unreadable(Exception):
    """A path that a check may not or cannot look at. The message says why."""


class Listing(NamedTuple):
    """The paths of a project's files, and whether those are all of them."""

    paths: tuple[str, ...]
    complete: bool = True


class Tree(Protocol):
    """A project's files, by normalised relative paths with `/`. Both look-ups may raise `Unreadable`."""

    def exists(self, path: str) -> bool:
        """Return whether a file or a folder is there."""

    def read(self, path: str) -> bytes:
        """Return the bytes of a file that exists."""

    def listing(self) -> Listing:
        """Return the regular files. Those under a folder that `is_foreign` may be left out."""


def is_foreign(folder: str) -> bool:
    """Return whether a folder of this name holds dependencies, build output or tool state."""
    return folder.startswith(".") or folder in _DEPENDENCY_FOLDERS or folder in _BUILD_FOLDERS


class FolderTree:
    """A folder on disk. It remembers what it has seen, so make a new one for each command."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.realpath(root))
        self._contents: dict[str, bytes] = {}
        self._cached_bytes = 0

    def exists(self, path: str) -> bool:
        """Return whether a file or a folder is there."""
        try:
            mode = self._resolve(path).stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            if not self._root.is_dir():
                raise Unreadable("the project's folder is missing") from None
            return False
        except OSError as error:
            raise Unreadable(f"{path} cannot be read: {error.strerror}") from error
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise Unreadable(f"{path} is not a regular file")
        return True

    def read(self, path: str) -> bytes:
        """Return the bytes of a file that exists."""
        if path in self._contents:
            return self._contents[path]
        try:
            real = self._resolve(path)
            status = real.stat()
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable(f"{path} is not a regular file")
            if status.st_size > FILE_BYTES:
                raise Unreadable(f"{path} is too large to search")
            content = real.read_bytes()
        except OSError as error:
            raise Unreadable(f"{path} cannot be read: {error.strerror}") from error
        if self._cached_bytes < _CACHED_BYTES:
            self._contents[path] = content
            self._cached_bytes += len(content)
        return content

    def listing(self) -> Listing:
        """Return the files, without those of dependencies and build output."""
        return self._listing

    @cached_property
    def _listing(self) -> Listing:
        paths: list[str] = []
        errors: list[OSError] = []
        seen = 0
        for folder, folders, files in os.walk(self._root, onerror=errors.append):
            seen += len(folders) + len(files)
            if seen > LISTED_ENTRIES:
                return Listing(tuple(paths), complete=False)
            if "pyvenv.cfg" in files:
                # A virtual environment, whatever its name.
                folders.clear()
            folders[:] = sorted(name for name in folders if not is_foreign(name))
            prefix = "".join(f"{part}/" for part in Path(folder).relative_to(self._root).parts)
            paths += [prefix + name for name in sorted(files)]
        return Listing(tuple(paths), complete=not errors)

    def _resolve(self, path: str) -> Path:
        """Return the real path, which must be inside the project, and none of our own."""
        real = Path(os.path.realpath(self._root / path))
        if not real.is_relative_to(self._root):
            raise Unreadable(f"{path} leads out of the project")
        if guarded_places.is_private(real) or guarded_places.vault_holding(real):
            raise Unreadable(f"{path} is in a vault or in Agent Memory's private folders")
        return real
