"""The records that say which Git remote a project has. They are in the vault, so every machine gets them.

A record is named after its remote, so finding one opens no file, and two machines write the same bytes.
"""

import hashlib
from pathlib import Path

from vault_tools.vault import layout

FOLDER = f"{layout.RECORDS}/remotes"

_DIGEST_CHARS = 16


def path_of(slug: str, remote: str) -> str:
    """Return the path of the record that the project `slug` has this remote."""
    digest = hashlib.sha256(remote.encode(errors="replace")).hexdigest()[:_DIGEST_CHARS]
    return f"{FOLDER}/{slug}/{digest}.md"


def render(remote: str) -> bytes:
    """Return the text of a record."""
    return f"# A Git remote of this project\n\n{remote}\n".encode(errors="replace")


def paths_of_project(root: Path, slug: str) -> list[str]:
    """Return the paths of a project's records."""
    return sorted(file.relative_to(root).as_posix() for file in root.glob(f"{FOLDER}/{slug}/*.md"))


def projects_with(root: Path, remote: str) -> list[str]:
    """Return the projects that have this remote."""
    return sorted(file.parent.name for file in root.glob(path_of("*", remote)))
