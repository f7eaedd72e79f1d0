"""Blanks an exact string in every version of every file, and in the names that were made from it."""

import re

from vault_tools.erasure import targets
from vault_tools.erasure.criteria import BLANK
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.errors import UsageError
from vault_tools.vault import layout, naming

ERASED_NAME = "erased"

_SHORTEST_BYTES = 4
_SHORTEST_STUMP = 8


def is_distinctive(string: str) -> bool:
    return len(string.strip().encode()) >= _SHORTEST_BYTES and string not in BLANK and BLANK not in string


def require_distinctive(string: str) -> None:
    if not is_distinctive(string):
        hint = "Give the whole string, such as the full key."
        raise UsageError("--text is too short or too common to be blanked everywhere.", hint)


def blank(draft: Selection) -> None:
    """Renames too, and puts the new names wherever a file or a message has the old ones."""
    sought, files = draft.sought, {version.path for version in draft.inventory.born}
    for string in sought.blanks:
        _rename(draft, string)
    ends = {path: "/" * (path not in files) for path in draft.names}
    names = {path.rpartition("/")[2] + ends[path]: name + ends[path] for path, name in draft.names.items()}
    sought.blanks = names | sought.blanks
    for version, content in targets.searched(draft, "Searching") if sought.blanks else ():
        if version in draft.taken or (blanked := sought.blanked(content.readable)) == content.readable:
            continue
        if sought.slug not in (None, targets.slug_of(content)):
            draft.spared[version.path] = f"it has the string, but is not in the project {sought.slug}"
        elif content.text is None:
            draft.remove(version)
        else:
            draft.replace(version, content, blanked, ("the string",))


def _rename(draft: Selection, string: str) -> None:
    """A file is named after its title, so its name may have the string in lower case, or cut short."""
    inventory, stem = draft.inventory, naming.stem(string)
    used = {path[: cut.start()] for path, _ in inventory.born for cut in re.finditer("/|$", path)}
    for version, content in targets.searched(draft, "Searching names"):
        if draft.sought.slug not in (None, targets.slug_of(content)):
            continue
        holds, parts = string in content.readable, version.path.split("/")
        for depth, name in enumerate(parts):
            folder, is_file = "".join(f"{part}/" for part in parts[:depth]), depth == len(parts) - 1
            base, suffix = (name[:-3], ".md") if name.endswith(".md") else (name, "")
            new = base.replace(string, ERASED_NAME)
            if holds and is_file:
                # A rejection is named by a digest of its words.
                is_digest = version.path.startswith(f"{layout.RECORDS}/rejected/")
                new = ERASED_NAME if is_digest else _without_stem(new, stem)
            if new != base and folder + name not in draft.names and (depth or _is_free_name(version)):
                numbered = (f"{new}{f'-{n}' * (n > 1)}{suffix}" for n in range(1, len(used) + 2))
                draft.names[folder + name] = free = next(n for n in numbered if folder + n not in used)
                used.add(folder + free)


def _is_free_name(version: Version) -> bool:
    """The top folders and the settings are what makes a vault."""
    return layout.area_of(version.path) == layout.UNFILED and version.path != layout.SETTINGS


def _without_stem(name: str, stem: str) -> str:
    name = re.sub(rf"(?<![a-z0-9]){re.escape(stem)}(?![a-z0-9])", ERASED_NAME, name)
    for size in range(len(stem) - 1, _SHORTEST_STUMP - 1, -1):
        stump = rf"(?<![a-z0-9]){re.escape(stem[:size])}(?=(?:-\d+|-[a-z0-9]{{10}})?$)"
        if re.search(stump, name):
            return re.sub(stump, ERASED_NAME, name)
    return name
