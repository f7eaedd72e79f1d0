"""All that a tool hook needs for one checkout, in one file, so that it need not open the vault.

It lists every path that it was made from, with a stamp, and is used only while each stamp is
unchanged, so a hand edit shows in the next call. A hook finds the file through a pointer that is
named after its folder and environment.

The file has a line with the size of the lessons, the lessons, and then the rest in `marshal`, which
needs no import. The lessons are most of it, so it is mapped: they are read only when one matches.
"""

import marshal
import mmap
import os
import sys
import time

from vault_tools.local import hook_files
from vault_tools.text.checksums import checksum
from vault_tools.triggers.matcher import Matcher

MISSING = 0
# For a path that has to be looked at again: no file has this stamp.
UNSETTLED = -1
# A file can change again within one tick of its file system's clock, and keep its stamp.
_FINE_TICK_SECONDS = 0.05
_COARSE_TICK_SECONDS = 2.0

# They decide which vault, settings and state a folder has.
_VARIABLES = ("AGENT_MEMORY_VAULT", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_BUILD = (__file__, sys.version)


class Target:
    """The checkout that the triggers are for, and where their firing is recorded."""

    def __init__(
        self, root: str, slug: str | None, mode: str, marks_folder: str, counts_file: str, reminds: bool
    ) -> None:
        self.root = root
        self.slug = slug
        # The setting `triggers`: hold, tell or off.
        self.mode = mode
        self.marks_folder = marks_folder
        self.counts_file = counts_file
        # Whether the agent is asked to propose a lesson for an error that recurs.
        self.reminds = reminds


class TriggerCache:
    """The triggers of one checkout, and their lessons as lines of JSON."""

    def __init__(
        self, target: Target, stamps: dict[str, int], matcher: Matcher, lessons: bytes | memoryview
    ) -> None:
        self.target = target
        self.stamps = stamps
        self.matcher = matcher
        self._lessons = lessons

    def lesson_lines(self) -> list[bytes]:
        """Return the lessons, in the order that the matcher counts them."""
        return bytes(self._lessons).splitlines()

    def is_current(self) -> bool:
        """Return whether nothing that it was made from has changed."""
        return all(stamp_of(path) == stamp for path, stamp in self.stamps.items())

    def save(self, file: str, cwd: str) -> None:
        """Write it to `file`, and let hooks that run in `cwd` find it."""
        rest = marshal.dumps((vars(self.target), self.stamps, vars(self.matcher)))
        size_line = f"{len(self._lessons)}\n".encode()
        hook_files.replace(file, b"".join([size_line, self._lessons, rest]))
        hook_files.replace(_pointer(cwd), os.fsencode(file))


def find_current(cwd: str) -> TriggerCache | None:
    """Return the cache for a folder, or None if it has to be made anew."""
    try:
        with open(_pointer(cwd), "rb") as stream:
            file = os.fsdecode(stream.read())
    except (OSError, ValueError):
        return None
    cache = load(file)
    return cache if cache and cache.is_current() else None


def load(file: str) -> TriggerCache | None:
    """Return the cache in a file, current or not. None if it is missing or damaged."""
    try:
        with open(file, "rb") as stream:
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        lessons_size = int(mapped.readline())
        body = memoryview(mapped)[mapped.tell() :]
        target, stamps, matcher = marshal.loads(body[lessons_size:])
        return TriggerCache(Target(**target), stamps, Matcher(**matcher), body[:lessons_size])
    except (OSError, EOFError, ValueError, TypeError):
        return None


def stamp_of(path: str) -> int:
    """Return a number that changes when a file is edited, or when a folder gains or loses a name."""
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def settled_stamp(path: str) -> int:
    """Return a path's stamp, unless it changed so lately that another change could leave the stamp alone."""
    stamp = stamp_of(path)
    try:
        changed = os.stat(path).st_ctime
    except OSError:
        return stamp
    tick = _COARSE_TICK_SECONDS if changed.is_integer() else _FINE_TICK_SECONDS
    return UNSETTLED if abs(time.time() - changed) < tick else stamp


def pointers_folder() -> str:
    """Return a folder in our cache folder, found without `platformdirs`, which costs more than a hook may."""
    if sys.platform == "win32":
        home = os.path.join(os.environ.get("LOCALAPPDATA", ""), "agent-memory", "Cache")
    else:
        usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        caches = os.environ.get("XDG_CACHE_HOME", "").strip() or os.path.expanduser(usual)
        home = os.path.join(caches, "agent-memory")
    return os.path.join(home, "trigger-pointers")


def _pointer(cwd: str) -> str:
    """Return a folder's pointer. `git init` in or above the folder, or another version, changes it."""
    folder = os.path.realpath(cwd)
    settings = [os.environ.get(name) for name in _VARIABLES]
    return os.path.join(pointers_folder(), checksum(folder, _nearest_repository(folder), settings, _BUILD))


def _nearest_repository(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder
