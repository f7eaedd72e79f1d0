"""Which paths a vault accepts, judged by where they really lead, and reading what is there."""

import os
import re
import stat
import unicodedata
from collections.abc import Collection

from vault_tools.errors import VaultError
from vault_tools.vault import layout, limits
from vault_tools.vault.scan import Root

# What common file systems allow.
_PATH_CHARS = 4096
_NAME_BYTES = 255
_QUOTED_PATH_CHARS = 200
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_INVALID_ON_WINDOWS = r'[<>:"|?*\x00-\x1f]|[ .]$'
_INVISIBLE_CATEGORY = "Cf"
_INSIDE_HINT = "Give a path inside the vault, such as global/testing.md; `memory index` lists them."


def clean(path: str) -> str:
    """Return `path` in its plain form. Refuses what could name anything outside the vault's own files."""
    slashed = path.replace("\\", "/")
    parts = [part for part in slashed.split("/") if part not in ("", ".")]
    if not parts or "\0" in path or len(path) > _PATH_CHARS:
        raise _bad_path(path, "is not a file name")
    if slashed.startswith(("/", "~/")) or re.match("[A-Za-z]:/", slashed):
        raise _bad_path(path, "is absolute")
    if ".." in parts:
        raise _bad_path(path, "has `..` in it")
    if any(_names_git_folder(part) for part in parts):
        raise _bad_path(path, "is inside .git")
    return "/".join(parts)


def resolve(root: Root, path: str) -> str:
    """Return where `path` leads once links are followed, as a path in the vault."""
    real_root = os.path.realpath(root)
    target = os.path.realpath(os.path.join(real_root, clean(path)))
    if not target.startswith(os.path.join(real_root, "")):
        raise _bad_path(path, "is a link that leaves the vault")
    top, slash, rest = clean(os.path.relpath(target, real_root)).partition("/")
    return _spell_as_on_disk(real_root, top) + slash + rest


def resolve_within(root: Root, path: str, within: Collection[str]) -> str:
    """Return where `path` leads, which has to be one of these files or below one of these folders."""
    real = resolve(root, path)
    if any(place in ("", real) or real.startswith(f"{place}/") for place in within):
        return real
    allowed = f"This command writes only to: {', '.join(within) or 'no folder of the vault'}."
    if real == clean(path):
        raise _bad_path(path, "may not be written here", allowed)
    raise _bad_path(path, f"leads by a link to {real!r}", f"{allowed} Remove the link, and try again.")


def read(root: Root, path: str) -> bytes | None:
    """Return a file's bytes, or None. Never blocks on a pipe or follows a link out of scope."""
    if not path.isascii() and re.search("[\ud800-\udfff]", path):
        raise VaultError("io", f"The name {path!a} is not UTF-8.", "Rename the file.")
    location = os.path.join(root, path)
    try:
        status = os.lstat(location)
        if stat.S_ISLNK(status.st_mode):
            _require_same_audience(path, resolve(root, path))
            status = os.stat(location)
        if not stat.S_ISREG(status.st_mode):
            raise VaultError("io", f"{path} is not a regular file.", "Remove or rename it.")
        limits.require_within(path, status.st_size, limits.file_bytes(path), "bytes")
        with open(location, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}."
        raise VaultError("io", message, "Fix its permissions, or remove it.") from None


def require_new_names(root: Root, new: list[str]) -> None:
    """Refuse a name that another file system would reject, or would take for an existing one."""
    listings: dict[str, dict[str, str]] = {}
    for path in new:
        folder = os.fspath(root)
        for name in path.split("/"):
            if folder not in listings:
                listings[folder] = names_in(folder)
            # Each name joins its listing, so the new paths are compared with each other too.
            existing = listings[folder].setdefault(folded(name), name)
            if existing != name:
                problem = f"differs from the existing `{existing}` only by case or Unicode form"
                raise _bad_path(path, problem, "Use the existing name, or a clearly different one.")
            if not _may_create(folder, name):
                raise _bad_path(path, "is not a name that every system accepts", "Choose a plainer name.")
            folder = os.path.join(folder, name)


def names_in(folder: Root) -> dict[str, str]:
    """Return the names in a folder, by their folded form."""
    if not os.path.isdir(folder):
        return {}
    return {folded(name): name for name in os.listdir(folder)}


def folded(name: str) -> str:
    """Return the form that is equal for two names that differ only by case or Unicode form."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFD", name.casefold())


def is_device(name: str) -> bool:
    """Return whether Windows keeps `name` for a device."""
    return bool(_WINDOWS_DEVICE.fullmatch(name))


def _spell_as_on_disk(root: str, top: str) -> str:
    """Return a top folder's own name. Where case is ignored, INBOX/ must not pass for an unfiled one."""
    if top == top.lower() or not os.path.isdir(os.path.join(root, top)) or top in os.listdir(root):
        return top
    return names_in(root).get(folded(top), top)


def _may_create(folder: str, name: str) -> bool:
    """Return whether every system accepts `name`, or it is there already."""
    if len(name.encode()) > _NAME_BYTES:
        return False
    if re.search(_INVALID_ON_WINDOWS, name) or is_device(name):
        return os.path.exists(os.path.join(folder, name))
    return True


def _require_same_audience(path: str, target: str) -> None:
    """Refuse a link that would carry a candidate, evidence or another project's entry into view."""
    area = layout.area_of(target)
    is_beside_link = area == layout.area_of(path) and layout.slug_of(target) == layout.slug_of(path)
    if area != "global" and not is_beside_link:
        raise _bad_path(path, "is a link into another part of the vault", "Move or copy the file instead.")


def _names_git_folder(name: str) -> bool:
    # HFS+ ignores some invisible characters, and NTFS trailing dots, spaces and stream names.
    if not name.isascii():
        name = "".join(char for char in name if unicodedata.category(char) != _INVISIBLE_CATEGORY)
    without_stream = name.lower().partition(":")[0]
    return without_stream.rstrip(". ") in (".git", "git~1")


def _bad_path(path: str, problem: str, hint: str = _INSIDE_HINT) -> VaultError:
    return VaultError("bad_path", f"The path {path[:_QUOTED_PATH_CHARS]!r} {problem}.", hint)
