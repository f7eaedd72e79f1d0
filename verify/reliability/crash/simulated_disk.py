"""A folder in memory that system calls are replayed on, and that knows what of it has been synced.

It promises no more than POSIX does: syncing a file saves its bytes, and syncing a folder saves its names.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from verify.reliability.crash.system_calls import Call

SYNCS = ("fsync", "fdatasync")


class Loss(Enum):
    """What a power cut takes."""

    NOTHING = "nothing lost"
    # As on a file system that has written its own journal, and not yet the files.
    BYTES = "unsynced bytes lost"
    NAMES_AND_BYTES = "all unsynced lost"


class Link(NamedTuple):
    """A symbolic link."""

    target: str


@dataclass
class _File:
    """A file. No file is written through two descriptors at once, so one `position` is enough."""

    data: bytes = b""
    synced: bytes = b""
    position: int = 0

    def write_at(self, position: int, data: bytes) -> None:
        self.data = self.data[:position].ljust(position, b"\0") + data + self.data[position + len(data) :]

    def write(self, data: bytes) -> None:
        self.write_at(self.position, data)
        self.position += len(data)


@dataclass
class _Folder:
    names: "dict[str, _Node]" = field(default_factory=dict)
    synced: "dict[str, _Node]" = field(default_factory=dict)


_Node = _File | _Folder | Link
# What is at each path, with every folder before its content. None is a folder.
Image = tuple[tuple[Path, bytes | Link | None], ...]


class SimulatedDisk:
    """Starts as a copy of `top`, all of it synced. Only what is below `at_risk` can be lost."""

    def __init__(self, top: Path, at_risk: Path) -> None:
        self._top = top
        self._at_risk = at_risk
        self._root = _load(top)

    def image(self, loss: Loss) -> Image:
        """Return what the disk would hold after a power cut at this moment."""
        return tuple(self._walk(self._top, self._root, loss))

    def apply(self, call: Call) -> None:
        """Do what a system call did. One that acts outside the top folder changes nothing."""
        if call.name == "openat":
            self._open(call.paths()[0], flags=call.arguments[2])
        elif call.name in SYNCS:
            self._sync(call.text(0))
        elif call.name in ("write", "pwrite64", "sendfile", "lseek", "ftruncate"):
            self._change_bytes(call)
        else:
            self._change_names(call)

    def _open(self, path: str, flags: str) -> None:
        if "O_CREAT" in flags and self._find(path) is None:
            self._put(path, _File())
        file = self._find(path)
        if isinstance(file, _File) and "O_RDONLY" not in flags:
            if "O_TRUNC" in flags:
                file.data = b""
            file.position = len(file.data) if "O_APPEND" in flags else 0

    def _sync(self, path: str) -> None:
        node = self._find(path)
        if isinstance(node, _File):
            node.synced = node.data
        elif isinstance(node, _Folder):
            node.synced = dict(node.names)

    def _change_bytes(self, call: Call) -> None:
        file = self._find(call.text(0))
        if not isinstance(file, _File):
            return
        match call.name:
            case "write":
                file.write(call.data(1)[: call.result])
            case "pwrite64":
                file.write_at(int(call.arguments[3]), call.data(1)[: call.result])
            case "sendfile":
                # Python uses it to copy a whole file, so both files are at the same position.
                source = self._find(call.text(1))
                assert isinstance(source, _File)
                file.write(source.data[file.position : file.position + call.result])
            case "lseek":
                file.position = call.result
            case "ftruncate":
                size = int(call.arguments[1])
                file.data = file.data[:size].ljust(size, b"\0")

    def _change_names(self, call: Call) -> None:
        paths = call.paths()
        match call.name:
            case "mkdir" | "mkdirat":
                self._put(paths[0], _Folder())
            case "unlink" | "unlinkat" | "rmdir":
                self._put(paths[0], None)
            case "symlink" | "symlinkat":
                self._put(paths[1], Link(call.text(0)))
            case "link" | "linkat":
                self._put(paths[1], self._find(paths[0]))
            case "rename" | "renameat" | "renameat2":
                self._put(paths[1], self._find(paths[0]))
                self._put(paths[0], None)

    def _find(self, path: str) -> _Node | None:
        if not f"{path}/".startswith(f"{self._top}/"):
            return None
        node: _Node | None = self._root
        for name in Path(path).relative_to(self._top).parts:
            node = node.names.get(name) if isinstance(node, _Folder) else None
        return node

    def _put(self, path: str, node: _Node | None) -> None:
        """Give a node this name, or with None remove the name."""
        parent, name = os.path.split(path)
        folder = self._find(parent)
        if not isinstance(folder, _Folder):
            return
        if node is None:
            folder.names.pop(name, None)
        else:
            folder.names[name] = node

    def _walk(self, path: Path, node: _Node, loss: Loss) -> Iterator[tuple[Path, bytes | Link | None]]:
        if path.parent == self._top and path != self._at_risk:
            loss = Loss.NOTHING
        if isinstance(node, Link):
            yield path, node
        elif isinstance(node, _File):
            yield path, node.data if loss is Loss.NOTHING else node.synced
        else:
            yield path, None
            names = node.synced if loss is Loss.NAMES_AND_BYTES else node.names
            for name in sorted(names):
                yield from self._walk(path / name, names[name], loss)


def restore(image: Image) -> None:
    """Write an image to the real disk, where its top folder is empty."""
    for path, content in image:
        if content is None:
            path.mkdir(exist_ok=True)
        elif isinstance(content, Link):
            path.symlink_to(content.target)
        else:
            path.write_bytes(content)


def _load(path: Path) -> _Node:
    if path.is_symlink():
        return Link(os.readlink(path))
    if path.is_dir():
        names = {child.name: _load(child) for child in path.iterdir()}
        return _Folder(names=names, synced=dict(names))
    data = path.read_bytes()
    return _File(data=data, synced=data)
