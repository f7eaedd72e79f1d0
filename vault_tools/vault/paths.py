"""Which paths a vault accepts, judged by where they really lead, and reading what is there."""

import os
import re
import stat
import unicodedata

from vault_tools.errors import VaultError
from vault_tools.vault import layout, limits
from vault_tools.vault.scan import Root

_RELATIVE = "Give a path inside the vault, such as global/testing.md; `memory index` lists them."
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def clean(path: str) -> str:
    """`path` in its plain form. Refuses what could name anything outside the vault's own files."""
    slashed = path.replace("\\", "/")
    parts = [part for part in slashed.split("/") if part not in ("", ".")]
    if not parts or "\0" in path or len(path) > 4096:
        raise _refused(path, "is not a file name")
    if slashed.startswith(("/", "~/")) or re.match("[A-Za-z]:/", slashed):
        raise _refused(path, "is absolute")
    if ".." in parts:
        raise _refused(path, "has `..` in it")
    if any(_is_git(part) for part in parts):
        raise _refused(path, "is inside .git")
    return "/".join(parts)


def real(root: Root, path: str) -> str:
    """Where `path` leads once links are followed, as a path in the vault."""
    top = os.path.realpath(root)
    target = os.path.realpath(os.path.join(top, clean(path)))
    if not target.startswith(os.path.join(top, "")):
        raise _refused(path, "is a link that leaves the vault")
    first, slash, rest = clean(os.path.relpath(target, top)).partition("/")
    if first != first.lower() and os.path.isdir(os.path.join(top, first)):
        # Where case is ignored, INBOX/ must not pass for a folder outside the layout.
        first = first if first in os.listdir(top) else names_in(top).get(folded(first), first)
    return first + slash + rest


def read(root: Root, path: str) -> bytes | None:
    """The file's bytes, or None if there is none. Never blocks on a pipe or follows a link out of scope."""
    if not path.isascii() and re.search("[\ud800-\udfff]", path):
        raise VaultError("io", f"The name {path!a} is not UTF-8.", "Rename the file.")
    location = os.path.join(root, path)
    try:
        found = os.lstat(location)
        if stat.S_ISLNK(found.st_mode):
            _require_same_audience(path, real(root, path))
            found = os.stat(location)
        if not stat.S_ISREG(found.st_mode):
            raise VaultError("io", f"{path} is not a regular file.", "Remove or rename it.")
        limits.require_within(path, found.st_size, limits.file_bytes(path), "bytes")
        with open(location, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise VaultError(
            "io", f"{path} cannot be read: {error.strerror}.", "Fix its permissions, or remove it."
        ) from None


def require_new_names(root: Root, new: list[str]) -> None:
    """Refuse a name that another file system would reject, or would take for an existing one."""
    listings: dict[str, dict[str, str]] = {}
    for path in new:
        folder = os.fspath(root)
        for part in path.split("/"):
            if folder not in listings:
                listings[folder] = names_in(folder)
            twin = listings[folder].setdefault(folded(part), part)
            folder = os.path.join(folder, part)
            if twin != part:
                problem = f"differs from the existing `{twin}` only by case or Unicode form"
                raise _refused(path, problem, "Use the existing name, or a clearly different one.")
            unportable = re.search(r'[<>:"|?*\x00-\x1f]|[ .]$', part) or is_device(part)
            if len(part.encode()) > 255 or (unportable and not os.path.exists(folder)):
                raise _refused(path, "is not a name that every system accepts", "Choose a plainer name.")


def names_in(folder: Root) -> dict[str, str]:
    """The names in a folder, by their folded form."""
    return {folded(name): name for name in os.listdir(folder)} if os.path.isdir(folder) else {}


def folded(name: str) -> str:
    return name.lower() if name.isascii() else unicodedata.normalize("NFD", name.casefold())


def is_device(name: str) -> bool:
    return bool(_DEVICE.fullmatch(name))


def _require_same_audience(path: str, target: str) -> None:
    """A link must not carry a candidate, evidence or another project's entry into view."""
    here, there = ((layout.area_of(name), layout.slug_of(name)) for name in (path, target))
    if there not in (here, ("global", None)):
        raise _refused(path, "is a link into another part of the vault", "Move or copy the file instead.")


def _is_git(part: str) -> bool:
    # HFS+ ignores some invisible characters, and NTFS trailing dots, spaces and stream names.
    plain = part if part.isascii() else "".join(c for c in part if unicodedata.category(c) != "Cf")
    return plain.lower().partition(":")[0].rstrip(". ") in (".git", "git~1")


def _refused(path: str, problem: str, hint: str = _RELATIVE) -> VaultError:
    return VaultError("bad_path", f"The path {path[:200]!r} {problem}.", hint)
