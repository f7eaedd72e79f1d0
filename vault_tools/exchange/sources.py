"""Lists the files in a folder or a ZIP archive, leaving out those that are unsafe to open."""

import os
import re
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.exchange.items import Skipped, damage_error
from vault_tools.text.decoding import decode, well_formed, with_line_feeds
from vault_tools.vault import app_dirs, paths

ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
READ_ERRORS = (OSError, *ARCHIVE_ERRORS)

# What unpacks to more than this many times its size is taken for a ZIP bomb, unless it is harmlessly small.
_MAX_COMPRESSION_RATIO = 500
_HARMLESS_BYTES = 8 * 1024 * 1024

# Fields of a ZIP member's header.
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800
_UNIX_MODE_SHIFT = 16

# Archives and package tools set a file's time to 1970 or 1980 when they have none.
_LATEST_PLACEHOLDER_TIME = datetime(1980, 1, 3, tzinfo=UTC).timestamp()
# A text with a larger share of characters that could not be decoded is not worth keeping.
_MAX_LOST_SHARE = 0.05
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"

# What version control, editors and operating systems leave in a folder.
_IGNORED_NAME = re.compile(
    r"\.(git|hg|svn|obsidian|trash|foam|idea|vscode|venv|tox|cache|DS_Store|[_#].*)|node_modules"
    r"|__pycache__|__MACOSX|Thumbs\.db|.*(~|\.sw[a-p])"
)


class Source(NamedTuple):
    """One file to import, on disk or in an archive."""

    # Its path from the top of what is imported.
    parts: tuple[str, ...]
    # Where it is, as shown to the person.
    origin: str
    size: int
    modified: float
    open: Callable[[], IO[bytes]]
    # None for a member of an archive.
    on_disk: Path | None = None

    @property
    def name(self) -> str:
        """The file's name."""
        return self.parts[-1]

    @property
    def folder(self) -> tuple[str, ...]:
        """The parts of its path before the name."""
        return self.parts[:-1]

    @property
    def stem(self) -> str:
        """The name without its suffix."""
        return os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        """The name's suffix in lower case, with its dot."""
        return os.path.splitext(self.name)[1].lower()

    def is_below(self, folders: set[tuple[str, ...]]) -> bool:
        """Return whether the file is in one of `folders`, at any depth."""
        return any(self.parts[:depth] in folders for depth in range(len(self.parts)))

    def head(self, size: int) -> bytes:
        """Return the first `size` bytes."""
        with self.open() as stream:
            return stream.read(size)

    def read(self, limit: int) -> bytes:
        """Return the whole file, or refuse one of more than `limit` bytes."""
        if self.size > limit:
            raise damage_error(f"It has {self.size:,} bytes, and the limit is {limit:,}.", "Split it.")
        return self.head(self.size + 1)


def to_text(data: bytes) -> str:
    """Return a file's text, or refuse a file of which too much would be lost."""
    text = decode(data, "It")
    lost = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    if lost > _MAX_LOST_SHARE * len(text):
        raise damage_error("Its encoding is unknown.", "Save it as UTF-8.")
    return with_line_feeds(text)


def display_path(path: Path) -> str:
    """Return the path with `~` for the home folder, so that it is the same on all of a person's machines."""
    return well_formed(Path(app_dirs.from_home(path)).as_posix())


def explain_unreadable(error: OSError) -> str:
    """Return the reason for leaving out a file or a folder that could not be opened."""
    return f"It cannot be read: {error.strerror}. Fix its permissions."


def file_at(path: Path, parts: tuple[str, ...]) -> Source | Skipped:
    """Return the regular file at `path`, or why it cannot be imported."""
    try:
        status = path.stat()
    except OSError as error:
        return Skipped(
            display_path(path), f"It cannot be read: {error.strerror}. Check the path.", is_damage=True
        )
    if not stat.S_ISREG(status.st_mode):
        return Skipped(
            display_path(path), "It is not a regular file. Save its content to one.", is_damage=True
        )
    return Source(
        parts=tuple(map(well_formed, parts)),
        origin=display_path(path),
        size=status.st_size,
        modified=_real_time_or_now(status.st_mtime),
        open=lambda: path.open("rb"),
        on_disk=path,
    )


def list_folder(top: Path, vault: Path | None = None) -> Iterator[Source | Skipped]:
    """Yield the files below the real path `top`, but not below `vault`.

    A link is followed only to a file inside `top`.
    """
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(path for path in folder.iterdir() if not _IGNORED_NAME.fullmatch(path.name))
        except OSError as error:
            yield Skipped(display_path(folder), explain_unreadable(error), is_damage=True)
            continue
        subfolders = []
        for path in entries:
            is_link = os.path.islink(path)
            if is_link and not Path(os.path.realpath(path)).is_relative_to(top):
                yield Skipped(
                    display_path(path), "It is a link that leaves the folder. Import its target itself."
                )
            elif not os.path.isdir(path):
                yield file_at(path, (top.name, *path.relative_to(top).parts))
            elif not is_link and path != vault:
                subfolders.append(path)
        waiting += reversed(subfolders)


def list_archive(archive: zipfile.ZipFile, outer: Source) -> Iterator[Source | Skipped]:
    """Yield the members of `archive`, which is the file `outer` opened.

    Nothing is unpacked to disk, and `zipfile` stops at the size that a member declares.
    """
    bytes_left = _largest_unpacked_size(outer.size)
    for member in archive.infolist():
        name = _member_name(member)
        origin = f"{outer.origin}/{name}"
        if member.is_dir() or any(_IGNORED_NAME.fullmatch(part) for part in name.split("/")):
            continue
        problem = _why_unsafe(member, bytes_left)
        if problem:
            yield Skipped(origin, problem, is_damage=True)
            continue
        bytes_left -= member.file_size
        yield Source(
            parts=(*outer.folder, outer.stem, *paths.clean(name).split("/")),
            origin=origin,
            size=member.file_size,
            modified=_member_time(member, fallback=outer.modified),
            open=partial(archive.open, member),
        )


def _largest_unpacked_size(compressed_bytes: int) -> int:
    return max(_HARMLESS_BYTES, compressed_bytes * _MAX_COMPRESSION_RATIO)


def _why_unsafe(member: zipfile.ZipInfo, bytes_left: int) -> str | None:
    """Return the reason not to open a member, if there is one."""
    try:
        paths.clean(member.filename)
    except VaultError:
        return "Its path climbs out of the archive."
    if stat.S_ISLNK(member.external_attr >> _UNIX_MODE_SHIFT):
        return "It is a link."
    hint = "If you trust it, unpack the archive and import the folder."
    is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & _ENCRYPTED_FLAG or not is_usual:
        return f"It is encrypted, or compressed in an unusual way. {hint}"
    if member.file_size > min(bytes_left, _largest_unpacked_size(member.compress_size)):
        return f"It unpacks to far more than its size: {member.file_size:,} bytes. {hint}"
    return None


def _member_name(member: zipfile.ZipInfo) -> str:
    """Return a member's name. Many tools store UTF-8 without the flag, and `zipfile` reads that as cp437."""
    if member.flag_bits & _UTF8_NAME_FLAG:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _member_time(member: zipfile.ZipInfo, fallback: float) -> float:
    try:
        return _real_time_or_now(datetime(*member.date_time, tzinfo=UTC).timestamp())
    except ValueError:
        return fallback


def _real_time_or_now(modified: float) -> float:
    if modified > _LATEST_PLACEHOLDER_TIME:
        return modified
    return time.time()
