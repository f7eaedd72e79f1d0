"""Finds the other repositories inside a vault, such as submodules, and reads their objects."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import ObjectType

from vault_tools.vault.folders import git_folder_of, shared_folder_of


class Nested(NamedTuple):
    """A repository inside a vault. `path` is its folder, relative to the vault."""

    path: str
    objects: Path


def find(root: Path) -> list[Nested]:
    """Return each clone, submodule and bare repository below `root`, even a removed submodule's."""
    found: dict[Path, Nested] = {}
    for top in (root, root / ".git" / "modules"):
        for name, folders, _ in os.walk(top):
            folder = Path(name)
            if objects := _objects_of(folder):
                found.setdefault(objects, Nested(folder.relative_to(root).as_posix(), objects))
            if ".git" in folders:
                folders.remove(".git")
    own = _objects_of(root)
    return sorted(nested for nested in found.values() if nested.objects != own)


def contents(nested: Nested) -> Iterator[bytes]:
    """Yield every version of every file of a repository, and every commit and tag."""
    database = pygit2.Odb(str(nested.objects))
    for object_id in database:
        kind, data = database.read(object_id)
        if kind == ObjectType.BLOB:
            yield data
        elif kind != ObjectType.TREE:
            _, _, message = data.partition(b"\n\n")
            yield message


def _objects_of(folder: Path) -> Path | None:
    """Return where the repository of a work tree or a Git folder keeps its objects, if it is either."""
    for git_folder in (git_folder_of(folder), folder):
        if (git_folder / "HEAD").is_file():
            objects = shared_folder_of(git_folder) / "objects"
            if objects.is_dir():
                return objects.resolve()
    return None
