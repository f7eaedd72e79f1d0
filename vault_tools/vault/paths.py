"""Which paths a vault accepts, judged by where they really lead, and reading what is there."""

import os
import re
import stat
import unicodedata

from vault_tools.errors import VaultError
from vault_tools.vault import limits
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
    return clean(os.path.relpath(target, top))


def read(root: Root, path: str) -> bytes | None:
    """The file's bytes, or None if there is none. Never blocks on a pipe or follows a link out of scope."""
    location = os.path.join(root, path)
    try:
        found = os.lstat(location)
        if stat.S_ISLNK(found.st_mode):
            _require_same_audience(path, real(root, path))
            found = os.stat(location)
        if not stat.S_ISREG(found.st_mode):
            raise VaultError("unreadable", f"{path} is not a regular file.", "Remove or rename it.")
        limits.require_within(path, found.st_size, limits.FILE_BYTES, "bytes")
        with open(location, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise VaultError(
            "unreadable", f"{path} cannot be read: {error.strerror}.", "Fix its permissions, or remove it."
        ) from None


def require_new_name(root: Root, path: str) -> None:
    """Refuse a name that another file system would reject, or would take for an existing one."""
    folder = os.fspath(root)
    for part in path.split("/"):
        names = os.listdir(folder) if os.path.isdir(folder) else []
        if part not in names:
            unportable = re.search(r'[<>:"|?*\x00-\x1f]|[ .]$', part) or _DEVICE.fullmatch(part)
            if unportable or len(part.encode()) > 255:
                raise _refused(path, "is not a name that every system accepts", "Choose a plainer name.")
            wanted = folded(part)
            if twin := next((name for name in names if folded(name) == wanted), None):
                problem = f"differs from the existing `{twin}` only by case or Unicode form"
                raise _refused(path, problem, "Use the existing name, or a clearly different one.")
        folder = os.path.join(folder, part)


def folded(name: str) -> str:
    return name.lower() if name.isascii() else unicodedata.normalize("NFD", name.casefold())


def is_device(name: str) -> bool:
    return bool(_DEVICE.fullmatch(name))


def _require_same_audience(path: str, target: str) -> None:
    """A link must not carry a candidate, evidence or another project's entry into view."""
    from vault_tools.vault import layout

    here, there = ((layout.area_of(name), layout.slug_of(name)) for name in (path, target))
    if there not in (here, ("global", None)):
        raise _refused(path, "is a link into another part of the vault", "Move or copy the file instead.")


def _is_git(part: str) -> bool:
    # HFS+ ignores some invisible characters, and NTFS trailing dots, spaces and stream names.
    plain = part if part.isascii() else "".join(c for c in part if unicodedata.category(c) != "Cf")
    return plain.lower().partition(":")[0].rstrip(". ") in (".git", "git~1")


def _refused(path: str, problem: str, hint: str = _RELATIVE) -> VaultError:
    return VaultError("bad_path", f"The path {path[:200]!r} {problem}.", hint)
