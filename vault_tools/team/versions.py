"""Reads the team's folder, from a branch or from the working tree. Other people wrote what is in it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.vault import layout, paths, raw_files, scan
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW, revision_of

if TYPE_CHECKING:
    from vault_tools.vault.git.project_repository import Branch

README = f"{layout.TEAM}/README.md"
# A lesson is a page, and a hook has to read all of them within its deadline.
FILE_BYTES = 64 * 1024
MOST_FILES = 1_000
# Any file system takes a name of this length.
_PATH_BYTES = 255

_LINK = "It is a link, and links are not followed."
_TOO_LARGE = f"It is larger than {FILE_BYTES // 1024} KiB."
_TOO_MANY = f"Only the first {MOST_FILES:,} files are read."


class Version(NamedTuple):
    """One version of one file: its bytes, or else why they were not read."""

    path: str
    data: bytes | None = None
    problem: str | None = None

    @property
    def revision(self) -> str:
        """The Git blob id of the bytes."""
        return revision_of(self.data)

    def parse(self) -> Document:
        """Return the entry. Raises VaultError, whose message is the reason, if it cannot be guidance."""
        hint = "Mend the file in the project's repository."
        if self.data is None:
            raise VaultError("bad_input", self.problem or "It is missing.", hint)
        entry = documents.parse(self.path, self.data)
        if entry.problems:
            problem = entry.problems[0]
            raise VaultError("bad_input", f"Line {problem.line}: {problem.message}", hint)
        if entry.restricted:
            raise VaultError("bad_input", "It is marked restricted.", hint)
        return entry

    def parse_if_usable(self) -> Document | None:
        """Return the entry, or None if it cannot be guidance."""
        try:
            return self.parse()
        except VaultError:
            return None

    def find_problem(self) -> str | None:
        """Return why it cannot be guidance, if it cannot."""
        try:
            self.parse()
        except VaultError as error:
            return error.message
        return None


def on_branch(branch: "Branch | None") -> dict[str, Version]:
    """Return the files of the team's folder on a branch, by path."""
    if branch is None:
        return {}
    if not branch.files.is_plain(layout.TEAM):
        return {layout.TEAM: Version(layout.TEAM, problem=_LINK)}
    found: dict[str, Version] = {}
    for path in filter(is_lesson_path, branch.files.paths_below(layout.TEAM)):
        if len(found) >= MOST_FILES:
            found[layout.TEAM] = Version(layout.TEAM, problem=_TOO_MANY)
            break
        if not branch.files.is_plain(path):
            found[path] = Version(path, problem=_LINK)
        else:
            found[path] = _version(path, branch.files.read(path, FILE_BYTES))
    return found


def in_working_tree(root: Path) -> dict[str, Version]:
    """Return the files of the team's folder on disk, by path."""
    if is_behind_link(root, layout.TEAM):
        return {layout.TEAM: Version(layout.TEAM, problem=_LINK)}
    listed = list_working_tree(root)
    found = {path: read_working_file(root, path) for path in listed[:MOST_FILES]}
    if len(listed) > MOST_FILES:
        found[layout.TEAM] = Version(layout.TEAM, problem=_TOO_MANY)
    return found


def list_working_tree(root: Path) -> list[str]:
    """Return the paths of the lessons on disk, and open none of them."""
    if is_behind_link(root, layout.TEAM):
        return []
    return sorted(path for path, _ in scan.markdown(root, layout.TEAM) if is_lesson_path(path))


def read_working_file(root: Path, path: str) -> Version:
    """Return the version on disk of one file."""
    if is_behind_link(root, path):
        return Version(path, problem=_LINK)
    try:
        if (root / path).stat().st_size > FILE_BYTES:
            return Version(path, problem=_TOO_LARGE)
        data = raw_files.read_file(root / path)
    except OSError as error:
        return Version(path, problem=f"It cannot be read: {error.strerror}.")
    if data is None:
        return Version(path, problem="It is not a regular file.")
    return _version(path, data)


def revision_in(versions: dict[str, Version], path: str) -> str:
    """Return the revision that a file has among these versions, or `new`."""
    return versions[path].revision if path in versions else NEW


def is_lesson_path(path: str) -> bool:
    """Return whether `path` names a lesson, in a way that means the same on every system."""
    try:
        is_plain = path.isprintable() and paths.clean(path) == path and len(path.encode()) <= _PATH_BYTES
    except VaultError:
        return False
    is_markdown = path.lower().endswith(".md") and path.lower() != README.lower()
    return is_plain and is_markdown and layout.is_team(path) and not layout.is_ignored(path)


def is_behind_link(root: Path, path: str) -> bool:
    """Return whether any part of `path` is a link."""
    return any(os.path.islink(root / step) for step in (Path(path), *Path(path).parents[:-1]))


def _version(path: str, data: bytes | None) -> Version:
    if data is None:
        return Version(path, problem=_TOO_LARGE)
    # Git may check a file out with other line endings, and it is still the same version.
    return Version(path, data.replace(b"\r\n", b"\n"))
