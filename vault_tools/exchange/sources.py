"""Lists the files in a folder or a ZIP archive, leaving out those that are unsafe to open."""

import os
import re
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange.items import Skipped, damaged
from vault_tools.text.decoding import decode, well_formed, with_line_feeds
from vault_tools.vault import paths

MAX_RATIO = 500
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
READ_ERRORS = (OSError, *ARCHIVE_ERRORS)

_UNDATED = datetime(1980, 1, 3, tzinfo=UTC).timestamp()
_HARMLESS_BYTES = 8 * 1024 * 1024
_CLUTTER = re.compile(
    r"\.(git|hg|svn|obsidian|trash|foam|idea|vscode|venv|tox|cache|DS_Store|[_#].*)|node_modules"
    r"|__pycache__|__MACOSX|Thumbs\.db|.*(~|\.sw[a-p])"
)


class Source(NamedTuple):
    """One file. `parts` is its path from the top of what is imported; `origin` says where it is."""

    parts: tuple[str, ...]
    origin: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    on_disk: Path | None = None

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1].lower()

    def is_below(self, folders: set[tuple[str, ...]]) -> bool:
        return any(self.parts[:end] in folders for end in range(len(self.parts)))

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise damaged(f"It has {self.size:,} bytes, and the limit is {limit:,}.", "Split it.")
        return self.head(self.size + 1)


def text_of(data: bytes) -> str:
    text = decode(data, "It")
    if (text.count("\ufffd") - data.count("\ufffd".encode())) * 20 > len(text):
        raise damaged("Its encoding is unknown.", "Save it as UTF-8.")
    return with_line_feeds(text)


def shown(path: Path) -> str:
    """The same on every machine of one person, whatever their account is called."""
    with suppress(ValueError):
        path = "~" / path.relative_to(os.path.realpath(Path.home()))
    return well_formed(path.as_posix())


def file_at(path: Path, parts: tuple[str, ...]) -> Source | Skipped:
    try:
        found = path.stat()
    except OSError as error:
        return Skipped(shown(path), f"It cannot be read: {error.strerror}. Check the path.", True)
    if not stat.S_ISREG(found.st_mode):
        return Skipped(shown(path), "It is not a regular file. Save its content to one.", True)
    parts = tuple(map(well_formed, parts))
    return Source(parts, shown(path), found.st_size, _known(found.st_mtime), lambda: path.open("rb"), path)


def in_folder(top: Path, vault: Path) -> Iterator[Source | Skipped]:
    """`top` is a real path. Links are followed only to files inside it."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(path for path in folder.iterdir() if not _CLUTTER.fullmatch(path.name))
        except OSError as error:
            yield Skipped(shown(folder), f"It cannot be read: {error.strerror}. Fix its permissions.", True)
            continue
        folders = []
        for path in entries:
            if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(top):
                yield Skipped(shown(path), "It is a link that leaves the folder. Import its target itself.")
            elif not os.path.isdir(path):
                yield file_at(path, (top.name, *path.relative_to(top).parts))
            elif not os.path.islink(path) and path != vault:
                folders.append(path)
        waiting += reversed(folders)


def in_archive(archive: zipfile.ZipFile, outer: Source) -> Iterator[Source | Skipped]:
    """Nothing is unpacked to disk, and `zipfile` stops at the size that a member declares."""
    allowance = max(_HARMLESS_BYTES, outer.size * MAX_RATIO)
    for member in archive.infolist():
        name = _name_of(member)
        origin = f"{outer.origin}/{name}"
        if member.is_dir() or any(map(_CLUTTER.fullmatch, name.split("/"))):
            continue
        if problem := _objection(member, allowance):
            yield Skipped(origin, problem, True)
            continue
        allowance -= member.file_size
        modified = outer.modified
        with suppress(ValueError):
            modified = _known(datetime(*member.date_time, tzinfo=UTC).timestamp())
        parts = (*outer.parts[:-1], os.path.splitext(outer.name)[0], *paths.clean(name).split("/"))
        yield Source(parts, origin, member.file_size, modified, partial(archive.open, member))


def _known(modified: float) -> float:
    """Archives and package tools set a file's time to 1970 or 1980 when they have none."""
    return modified if modified > _UNDATED else time.time()


def _name_of(member: zipfile.ZipInfo) -> str:
    """Many tools store UTF-8 names without saying so."""
    with suppress(UnicodeError):
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    return member.filename


def _objection(member: zipfile.ZipInfo, allowance: int) -> str | None:
    try:
        paths.clean(member.filename)
    except VaultError:
        return "Its path climbs out of the archive."
    by_hand = "If you trust it, unpack the archive and import the folder."
    if stat.S_ISLNK(member.external_attr >> 16):
        return "It is a link."
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return f"It is encrypted, or compressed in an unusual way. {by_hand}"
    if member.file_size > min(allowance, max(_HARMLESS_BYTES, member.compress_size * MAX_RATIO)):
        return f"It unpacks to far more than its size: {member.file_size:,} bytes. {by_hand}"
    return None
