"""Knows which folders of a vault have changed, without looking at their files.

Linux queues an inotify event before the call that caused it returns, so reading the queue just before
a query misses nothing. Watchers that deliver from a thread cannot promise that. Where there is no such
queue, every folder counts as changed every time.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vault_tools.vault import layout

# Modified, attributes, closed after writing, moved from and to, created, deleted, itself deleted or moved.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
# A folder, itself deleted or moved, unmounted, events lost, no longer watched.
_RESHAPED = 0x40000000 | 0x400 | 0x800 | 0x2000 | 0x4000 | 0x8000
_EVENT = struct.Struct("iIII")
# On these another machine, or the host of a virtual one, can write with no event here.
_SHARED_DISKS = ("nfs", "cifs", "smb", "fuse", "9p", "virtiofs", "vboxsf", "ceph", "afs", "lustre", "gpfs")


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._queue: int | None = None
        self._identity: tuple[int, int] | None = None
        self._prefixes: dict[int, str] = {}
        self._has_links = False
        self._clock = self._everything = 0
        self._changed: dict[str, int] = {}

    def last_change(self, folder: str) -> int:
        """A number that rises when anything in a folder of `scan.folders` may have changed."""
        return max(self._everything, self._changed.get(folder.lower(), 0))

    def catch_up(self) -> None:
        self._clock += 1
        identity = _identity(self._root)
        if identity != self._identity or not self._note_events():
            self._identity = identity
            self._start()
            self._everything = self._clock
        elif self._queue is None:
            self._everything = self._clock

    def close(self) -> None:
        if self._queue is not None:
            os.close(self._queue)
        self._queue = None

    def _note_events(self) -> bool:
        """False if the folders themselves have changed, and must be watched anew."""
        for watch, mask, name in self._events():
            if name.startswith("."):
                continue
            if mask & _RESHAPED:
                return False
            path = self._prefixes[watch] + name
            self._has_links = self._has_links or os.path.islink(self._root / path)
            area, slug = layout.area_of(path), layout.slug_of(path)
            self._changed[f"{area}/{slug}" if slug else area] = self._clock
            if self._has_links:
                self._everything = self._clock
        return True

    def _events(self) -> Iterator[tuple[int, int, str]]:
        with suppress(BlockingIOError):
            while self._queue is not None:
                data, start = os.read(self._queue, 1 << 16), 0
                while start < len(data):
                    watch, mask, _, size = _EVENT.unpack_from(data, start)
                    start += _EVENT.size + size
                    yield watch, mask, os.fsdecode(data[start - size : start].rstrip(b"\0"))

    def _start(self) -> None:
        self.close()
        if sys.platform != "linux" or self._identity is None or _is_on_a_shared_disk(self._root):
            return
        libc = ctypes.CDLL(None)
        if (queue := libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) < 0:
            return
        self._queue, self._prefixes, self._has_links, waiting = queue, {}, False, [""]
        try:
            while waiting:
                prefix = waiting.pop()
                # Watched before it is listed, so that a folder made in between is not missed.
                if (watch := libc.inotify_add_watch(queue, bytes(self._root / prefix), _CHANGES)) < 0:
                    raise OSError("no more watches are to be had")
                self._prefixes[watch] = prefix
                with os.scandir(self._root / prefix) as entries:
                    for entry in entries:
                        self._has_links = self._has_links or entry.is_symlink()
                        if entry.name[0] != "." and entry.is_dir(follow_symlinks=False):
                            waiting.append(f"{prefix}{entry.name}/")
        except OSError:
            self.close()


def _identity(root: Path) -> tuple[int, int] | None:
    try:
        status = root.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_on_a_shared_disk(root: Path) -> bool:
    try:
        lines = os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()
    except OSError:
        return True
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in (x.split(" ") for x in lines)}
    nearest = next((kinds[place] for place in (root, *root.parents) if place in kinds), "")
    return nearest.startswith(_SHARED_DISKS)
