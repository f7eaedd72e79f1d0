"""Works out which files the rules of an instruction file are limited to."""

import os
import re
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from vault_tools.exchange.sources import Source
from vault_tools.local import bindings
from vault_tools.triggers import globs, syntax
from vault_tools.vault.format.field_values import Fields

_GLOB_FIELDS = ("paths", "globs", "applyto")
_EVERY_FILE = ("*", "**", "**/*")
# A comma inside braces belongs to its glob.
_LISTED_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
# What lies in a client's own folder speaks of the folder that holds it.
_CLIENT_FOLDERS = (".claude", ".cursor", ".grok", ".clinerules")


class Scope(NamedTuple):
    """A folder below the repository's root, ending in a slash, and globs inside it. Either may be empty."""

    folder: str
    globs: tuple[str, ...]

    def __str__(self) -> str:
        return ", ".join(self.patterns)

    @property
    def patterns(self) -> list[str]:
        """The scope as .gitignore patterns from the repository's root."""
        folder = re.sub(r"([\[\]])", r"\\\1", self.folder)
        if not folder:
            return list(self.globs)
        if not self.globs:
            return [f"{folder}**"]
        return [_below(folder, glob) for glob in self.globs]


def folder_of_file(source: Source) -> str:
    """Return the folder that a file such as AGENTS.md speaks of, which is empty for the whole repository."""
    folders = _folders_from_root(source)
    if folders == (".github",):
        return ""
    return "".join(f"{name}/" for name in takewhile(lambda name: name not in _CLIENT_FOLDERS, folders))


def folder_of_rules_folder(source: Source) -> str:
    """Return the folder that a file in a client's folder of rules speaks of: the one that holds that."""
    if set(_folders_from_root(source)).isdisjoint(_CLIENT_FOLDERS):
        return ""
    return folder_of_file(source)


def globs_in(fields: Fields) -> tuple[str, ...]:
    """Return the globs that a file's front matter limits it to, in any client's spelling."""
    if str(fields.get("alwaysapply")).lower() == "true":
        return ()
    found = []
    for name in _GLOB_FIELDS:
        value = fields.get(name) or []
        texts = [value] if isinstance(value, str) else value
        for text in texts:
            found += [glob.strip(" \"'") for glob in _LISTED_GLOB.findall(text)]
    if any(glob in _EVERY_FILE for glob in found):
        return ()
    return tuple(glob for glob in found if glob)


def trigger_for(pattern: str) -> str:
    """Return the `path:` trigger for a pattern, or raise MalformedTrigger."""
    trigger = f"path:{pattern}"
    parsed = syntax.parse_trigger(trigger)
    assert isinstance(parsed, syntax.PathTrigger)
    for glob in parsed.globs:
        globs.to_regex(glob)
    return trigger


def _folders_from_root(source: Source) -> tuple[str, ...]:
    """Return the file's folders below its repository's root, or else below the top of what is imported."""
    if source.on_disk:
        root = bindings.checkout_of(source.on_disk.parent).root
        if (root / ".git").exists():
            return Path(os.path.realpath(source.on_disk.parent)).relative_to(root).parts
    return source.folder[1:]


def _below(folder: str, glob: str) -> str:
    """Return a glob of a subfolder as seen from the root. One without a slash matches at any depth."""
    if len(PurePosixPath(glob).parts) == 1:
        return f"{folder}**/{glob}"
    return folder + glob.removeprefix("./").lstrip("/")
