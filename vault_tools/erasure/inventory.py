"""Every version of every file that a vault holds, in Git or on disk, and which of them are one entry."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure.contents import Content
from vault_tools.errors import VaultError
from vault_tools.vault import layout
from vault_tools.vault.git import purging, references
from vault_tools.vault.git.objects import Objects
from vault_tools.vault.git.raw_trees import Delta
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets import sealing
from vault_tools.vault.vault import Vault

Progress = Callable[[str, int, int], None]

_MOST_COMPARED = 400
_HELD_BYTES = 64_000_000


class Version(NamedTuple):
    path: str
    revision: str


class Inventory:
    """`born` has each version with the time at which it first appeared, the older before the newer."""

    def __init__(self, vault: Vault, repository: Repository, progress: Progress) -> None:
        self.vault, self.repository, self.progress = vault, repository, progress
        self.objects, self.keys = Objects(repository), sealing.Keys(vault)
        heads, self.tags = self.objects.peel(references.tips(repository))
        self.commits = self.objects.history(heads)
        self.changes: dict[str, list[Delta]] = {}
        self.born: dict[Version, float] = {}
        self.present: dict[Version, Path] = {}
        self._steps: list[list[Delta]] = []
        self._held, self._room = dict[str, bytes](), _HELD_BYTES
        for done, commit in enumerate(self.commits):
            progress("Reading history", done, len(self.commits))
            self.changes[commit.id] = self._note(self.objects.changes(commit), commit.time)
        for tree in references.work_trees(repository):
            self._note_uncommitted(tree)

    def data(self, version: Version) -> bytes:
        if (data := self._held.get(version.revision)) is None:
            file = self.present.get(version)
            if file and not self.repository.has(version.revision):
                return read_file(file) or b""
            data = self.objects.read(version.revision)
            self._hold(version.revision, data)
        return data

    def content(self, version: Version) -> Content:
        return Content(version.path, self.data(version), self.keys)

    def opened(self, version: Version) -> Content | None:
        """None for a sealed file that cannot be opened here."""
        try:
            return self.content(version)
        except VaultError:
            return None

    def id_of(self, version: Version) -> str | None:
        return id_in(self.data(version))

    def strays(self) -> Iterator[str]:
        """The objects that nothing refers to, such as a file that was staged and then changed."""
        known = {*self.changes, *self.objects.differ.seen, *(tag.id for tag in self.tags)}
        known |= {version.revision for version in self.born}
        return (its_id for its_id in sorted(set(self.objects)) if its_id not in known)

    def entry_of(self, version: Version) -> list[Version]:
        """All versions of the same entry under any name. The last is the one on disk, or else the newest."""
        found, waiting = {version}, [version]
        while waiting:
            one = waiting.pop()
            for other in self._neighbours.get(one, ()):
                if other not in found and self._continues(one, other):
                    found.add(other)
                    waiting.append(other)
        return sorted(found, key=lambda version: (version in self.present, self._order[version]))

    def _hold(self, revision: str, data: bytes) -> None:
        """Every version is searched several times, and most vaults fit in memory."""
        if len(data) <= self._room:
            self._held[revision], self._room = data, self._room - len(data)

    def _note(self, deltas: list[Delta], moment: float | None = None) -> list[Delta]:
        for version in (Version(path, after) for path, _, after in deltas if after != NEW):
            self.born.setdefault(version, self._saved(version) if moment is None else moment)
        self._steps.append(deltas)
        return deltas

    def _note_uncommitted(self, tree: references.WorkTree) -> None:
        head = Repository(tree.root).head_id()
        committed, on_disk = self.objects.files(head) if head else {}, dict[str, str]()
        for path, file in files_in(tree.root):
            if (data := read_file(file)) is not None:
                on_disk[path] = revision_of(data)
                self._hold(on_disk[path], data)
                self.present[Version(path, on_disk[path])] = file
        for files in (purging.staged(tree), on_disk):
            pairs = (Delta(p, committed.get(p, NEW), files.get(p, NEW)) for p in sorted({*committed, *files}))
            self._note([delta for delta in pairs if delta.before != delta.after])

    def _saved(self, version: Version) -> float:
        return self.present[version].lstat().st_mtime if version in self.present else time.time()

    @cached_property
    def _order(self) -> dict[Version, int]:
        return {version: number for number, version in enumerate(self.born)}

    @cached_property
    def _neighbours(self) -> dict[Version, list[Version]]:
        """Versions that follow one another: at one path, or as the two ends of what may be a move."""
        linked: dict[Version, list[Version]] = {}
        for deltas in self._steps:
            pairs = [(Version(p, old), Version(p, new)) for p, old, new in deltas if NEW not in (old, new)]
            left = {old: Version(p, old) for p, old, new in deltas if new == NEW}
            came = [Version(p, new) for p, old, new in deltas if old == NEW]
            pairs += [(left[new.revision], new) for new in came if new.revision in left]
            came, moved = [new for new in came if new.revision not in left], {new.revision for new in came}
            if len(left) * len(came) <= _MOST_COMPARED:
                pairs += [(old, new) for old in left.values() if old.revision not in moved for new in came]
            for old, new in pairs:
                linked.setdefault(old, []).append(new)
                linked.setdefault(new, []).append(old)
        return linked

    def _continues(self, one: Version, other: Version) -> bool:
        """A handoff slot, or a name that is used again, holds one unrelated text after another."""
        if one.revision == other.revision:
            return True
        first, second = (self.id_of(version) for version in (one, other))
        if one.path == other.path:
            return layout.area_of(one.path) != "handoffs" and (first == second or not (first and second))
        if first and second:
            return first == second
        lines, others = (self._lines(version) for version in (one, other))
        return 2 * len(lines & others) > max(len(lines), len(others))

    def _lines(self, version: Version) -> set[str]:
        content = self.opened(version)
        body = content.document.body if content and content.document else ""
        return {line.strip() for line in body.splitlines() if line.strip() and not line.startswith("##")}


def id_in(data: bytes) -> str | None:
    """Without parsing the file, since this is asked of every version."""
    found = re.match(rb"---\r?\n(?:(?!---).*\n)*?id: *(\S+)", data[:4096])
    return found[1].decode(errors="replace") if found else None


def files_in(root: Path) -> Iterator[tuple[str, Path]]:
    """Every file and link below `root`, ignored ones too. A folder that cannot be listed is an error."""
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        for entry in sorted(os.scandir(root / folder), key=lambda entry: entry.name):
            if entry.name == ".git":
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{folder}{entry.name}/")
            else:
                yield folder + entry.name, Path(entry.path)


def read_file(file: Path) -> bytes | None:
    """The bytes as Git would store them, so a link is its target's name. None for a pipe or no file."""
    try:
        mode = file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return os.fsencode(os.readlink(file))
    if not stat.S_ISREG(mode):
        return None
    with open(file, "rb", buffering=0) as stream:
        return stream.readall()
