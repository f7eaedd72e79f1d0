"""Blanks an exact string in every version of every file, and in the names that were made from it."""

import re
from itertools import count

from vault_tools.erasure import cuts, spellings, targets
from vault_tools.erasure.contents import Content
from vault_tools.erasure.criteria import BLANK, ERASED_NAME, Criteria
from vault_tools.erasure.inventory import Version
from vault_tools.erasure.selection import Selection
from vault_tools.errors import UsageError
from vault_tools.text.phrases import phrase
from vault_tools.vault import layout, naming
from vault_tools.vault.format import editing, front_matter

# A shorter string would be found inside ordinary words.
_SHORTEST_BYTES = 4
# A name that was cut short inside the string counts only if this much of the string is left.
_SHORTEST_PREFIX_CHARS = 8
# What may follow the title in a file's name: the number or the id that makes the name unique.
_NAME_END = r"(?:-\d+|-[a-z0-9]{10})?$"


def is_distinctive(string: str) -> bool:
    """Return whether a string is long enough to be blanked everywhere, and apart from the blank itself."""
    return len(string.strip().encode()) >= _SHORTEST_BYTES and string not in BLANK and BLANK not in string


def require_distinctive(string: str) -> None:
    """Raise UsageError unless the string can be blanked everywhere."""
    if not is_distinctive(string):
        message = phrase("{--text} is too short or too common to be blanked everywhere.")
        raise UsageError(message, "Give the whole string, such as the full key.")


def blank_strings(selection: Selection) -> None:
    """Blank the criteria's strings in names and texts. Where a text has an old name, it gets the new one."""
    criteria = selection.criteria
    for string in criteria.blanks:
        _blank_in_paths(selection, string)
    criteria.blanks = _new_names(selection) | criteria.blanks
    if not criteria.blanks:
        return
    for version, content in targets.searchable_versions(selection, "Searching"):
        if version not in selection.taken:
            _blank_in_text(selection, version, content)


def _blank_in_text(selection: Selection, version: Version, content: Content) -> None:
    criteria = selection.criteria
    is_readable = criteria.has_string(content.readable) or criteria.has_string(cuts.escaped_fields(content))
    if not is_readable and not criteria.has_string(content.second_reading):
        return
    if not criteria.covers_project(targets.slug_of(content)):
        selection.spared[version.path] = f"it has the string, but is not in the project {criteria.slug}"
    elif is_readable and content.text is not None:
        text = criteria.blank(content.text)
        if content.document and cuts.escaped_fields(content):
            text = _blank_in_fields(criteria, text)
        selection.replace(version, content, text, parts=("the string",))
    else:
        selection.remove(version)


def _blank_in_fields(criteria: Criteria, text: str) -> str:
    """Write anew each field that has a string only once YAML has read it."""
    blanked: dict[str, str | list[str]] = {}
    for name, value in front_matter.read(text).fields.items():
        new_value = criteria.blank(value) if isinstance(value, str) else list(map(criteria.blank, value))
        if new_value != value:
            blanked[name] = new_value
    return editing.with_fields(text, blanked)


def _new_names(selection: Selection) -> dict[str, str]:
    """Return the new name of each renamed file or folder, by its old one. A folder's ends in a slash."""
    files = {version.path for version in selection.inventory.versions}
    new_names = {}
    for path, new_name in selection.names.items():
        _, _, old_name = path.rpartition("/")
        end = "" if path in files else "/"
        new_names[old_name + end] = new_name + end
    return new_names


def _blank_in_paths(selection: Selection, string: str) -> None:
    """Rename each file and folder whose name has the string."""
    used = _all_files_and_folders(selection)
    for version, content in targets.searchable_versions(selection, "Searching names"):
        if not selection.criteria.covers_project(targets.slug_of(content)):
            continue
        folder = ""
        for name in version.path.split("/"):
            path = folder + name
            base = name.removesuffix(".md")
            new_base = base.replace(string, ERASED_NAME)
            if path == version.path:
                new_base = _blank_in_file_name(content, new_base, string)
            may_be_renamed = bool(folder) or _is_unfiled(version.path)
            if new_base != base and may_be_renamed and path not in selection.names:
                selection.names[path] = _free_name(folder, new_base, name.removeprefix(base), used)
                used.add(folder + selection.names[path])
            folder = f"{path}/"


def _all_files_and_folders(selection: Selection) -> set[str]:
    paths = {version.path for version in selection.inventory.versions}
    return {path[: end.start()] for path in paths for end in re.finditer("/|$", path)}


def _is_unfiled(path: str) -> bool:
    """Return whether a path's top name is a person's own. The others are what makes a vault."""
    return layout.area_of(path) == layout.UNFILED and path != layout.SETTINGS


def _blank_in_file_name(content: Content, name: str, string: str) -> str:
    """Return a file's name without the other forms of the string.

    A file is named after its title. So if its text has the string, its name may have it cut short.
    """
    for spelling in sorted(spellings.find(string, name)):
        name = name.replace(spelling, ERASED_NAME)
    if string not in content.readable and not spellings.find(string, content.readable):
        return name
    if content.path.startswith(cuts.REJECTIONS):
        # A rejection is named by a digest of its words.
        return ERASED_NAME
    stem = naming.stem(string)
    name = re.sub(rf"(?<![a-z0-9]){re.escape(stem)}(?![a-z0-9])", ERASED_NAME, name)
    for size in reversed(range(_SHORTEST_PREFIX_CHARS, len(stem))):
        prefix = rf"(?<![a-z0-9]){re.escape(stem[:size])}(?={_NAME_END})"
        if re.search(prefix, name):
            return re.sub(prefix, ERASED_NAME, name)
    return name


def _free_name(folder: str, base: str, suffix: str, used: set[str]) -> str:
    name = base + suffix
    numbers = count(2)
    while folder + name in used:
        name = f"{base}-{next(numbers)}{suffix}"
    return name
