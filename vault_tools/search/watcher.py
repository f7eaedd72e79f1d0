"""Knows which folders of a vault have changed, without looking at their files.

Linux queues an inotify event before the call that caused it returns, so reading the queue just before
a query misses nothing. Watchers that deliver from a thread cannot promise that. Where there is no such
queue, every folder counts as changed every time.
"""

import os
import sys
from pathlib import Path

from vault_tools.vault import layout

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _WATCHED_EVENTS = (
        flags.MODIFY
        | flags.ATTRIB
        | flags.CLOSE_WRITE
        | flags.MOVED_FROM
        | flags.MOVED_TO
        | flags.CREATE
        | flags.DELETE
        | flags.DELETE_SELF
        | flags.MOVE_SELF
    )
    # After one of these the watches may no longer match the folders, or events were lost.
    _RESTART_EVENTS = (
        flags.ISDIR | flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT | flags.Q_OVERFLOW | flags.IGNORED
    )

# On these another machine, or the host of a virtual one, can write with no event here.
_SHARED_DISKS = ("nfs", "cifs", "smb", "fuse", "9p", "virtiofs", "vboxsf", "ceph", "afs", "lustre", "gpfs")


class Watcher:
    """Watches one vault. Its time is counted in calls of `catch_up`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._root_identity: tuple[int, int] | None = None
        self._queue: INotify | None = None
        # For each watch, its folder's path in the vault, ready to have a name appended.
        self._prefixes: dict[int, str] = {}
        # A link shows a file in a second folder, so with one, any change may affect any folder.
        self._has_links = False
        self._now = 0
        self._all_changed_at = 0
        self._changed_at: dict[str, int] = {}

    def last_change(self, folder: str) -> int:
        """Return a number that rises when anything in a folder of `scan.folders` may have changed."""
        return max(self._all_changed_at, self._changed_at.get(folder.lower(), 0))

    def catch_up(self) -> None:
        """Take note of every change made before this call."""
        self._now += 1
        identity = _identity(self._root)
        if identity != self._root_identity or not self._read_events():
            self._root_identity = identity
            self._restart()
            self._all_changed_at = self._now
        elif self._queue is None:
            self._all_changed_at = self._now

    def close(self) -> None:
        """Stop watching."""
        if self._queue is not None:
            self._queue.close()
        self._queue = None

    def _read_events(self) -> bool:
        """Record the queued changes. Return False if the folders must be watched anew."""
        if self._queue is None:
            return True
        for event in self._queue.read(timeout=0):
            if layout.is_ignored_name(event.name):
                continue
            if event.mask & _RESTART_EVENTS:
                return False
            self._record_change(self._prefixes[event.wd] + event.name)
        return True

    def _record_change(self, path: str) -> None:
        folder = layout.area_of(path)
        if slug := layout.slug_of(path):
            folder += f"/{slug}"
        self._changed_at[folder] = self._now
        if self._has_links or os.path.islink(self._root / path):
            self._has_links = True
            self._all_changed_at = self._now

    def _restart(self) -> None:
        """Watch the folders that exist now, or none where events cannot be had or trusted."""
        self.close()
        if sys.platform != "linux" or self._root_identity is None or _is_on_a_shared_disk(self._root):
            return
        self._prefixes = {}
        self._has_links = False
        try:
            self._queue = INotify()
            self._watch_folders(self._queue)
        except OSError:
            # The system limits the number of queues and of watches.
            self.close()

    def _watch_folders(self, queue: "INotify") -> None:
        waiting = [""]
        while waiting:
            prefix = waiting.pop()
            # Watched before it is listed, so that a folder made in between is not missed.
            watch = queue.add_watch(self._root / prefix, _WATCHED_EVENTS)
            self._prefixes[watch] = prefix
            with os.scandir(self._root / prefix) as entries:
                for entry in entries:
                    if entry.is_symlink():
                        self._has_links = True
                    elif entry.is_dir() and not layout.is_ignored_name(entry.name):
                        waiting.append(f"{prefix}{entry.name}/")


def _identity(root: Path) -> tuple[int, int] | None:
    """Return a value that changes when another folder takes the vault's place. None if there is none."""
    try:
        status = root.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _is_on_a_shared_disk(root: Path) -> bool:
    try:
        mounts = os.fsdecode(Path("/proc/self/mounts").read_bytes())
    except OSError:
        return True
    file_systems = {}
    for line in mounts.splitlines():
        _device, mount_point, file_system, *_options = line.split(" ")
        file_systems[Path(mount_point.replace("\\040", " "))] = file_system
    for folder in (root, *root.parents):
        if folder in file_systems:
            return file_systems[folder].startswith(_SHARED_DISKS)
    return False
