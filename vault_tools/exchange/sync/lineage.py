"""Follows files through one side's commits, as they were moved or sealed."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vault_tools.erasure.contents import id_in
from vault_tools.vault import layout
from vault_tools.vault.git import merge_commits
from vault_tools.vault.git.objects import Commit, Objects
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW
from vault_tools.vault.secrets.sealing import has_sealed_name


class Version(NamedTuple):
    """A file at one path and revision, with its entry's id if it has one."""

    path: str
    revision: str
    id: str | None


class Move(NamedTuple):
    """A file that a commit removed, and the one that took its place."""

    old: Version
    new: Version

    @property
    def is_sealing(self) -> bool:
        """Whether cipher text took the place of plain text."""
        return has_sealed_name(self.new.path) and not has_sealed_name(self.old.path)


class Lineage:
    """The `moves` in the commits that `tip` has and `other_tip` lacks."""

    def __init__(self, repository: Repository, tip: str, other_tip: str) -> None:
        self._repository = repository
        self._objects = Objects(repository)
        self.moves: list[Move] = []
        for commit_id in merge_commits.commits_only_in(repository, tip, other_tip):
            self.moves += self._find_moves(self._objects.commit(commit_id))
        self._later: dict[str, list[str]] = defaultdict(list)
        self._earlier: dict[str, list[str]] = defaultdict(list)
        for move in self.moves:
            self._later[move.old.path].append(move.new.path)
            self._earlier[move.new.path].append(move.old.path)

    def later_paths(self, path: str) -> list[str]:
        """Return `path`, and then each path to which a file went from there."""
        return _reachable(path, self._later)

    def earlier_paths(self, path: str) -> list[str]:
        """Return `path`, and then each path from which a file came there."""
        return _reachable(path, self._earlier)

    def version(self, path: str, revision: str) -> Version:
        """Return a file with its id."""
        # The revision of a submodule is a commit of another repository.
        is_entry = path.lower().endswith(".md") and self._repository.has(revision)
        return Version(path, revision, id_in(self._objects.read(revision)) if is_entry else None)

    def _find_moves(self, commit: Commit) -> Iterator[Move]:
        for parent in map(self._objects.commit, commit.parents):
            deltas = list(self._objects.differ.between(parent.tree, commit.tree))
            removed = [self.version(delta.path, delta.before) for delta in deltas if delta.after == NEW]
            if not removed:
                continue
            added = [self.version(delta.path, delta.after) for delta in deltas if delta.before == NEW]
            moves = _match(_entries(removed), _entries(added))
            if not moves and len(commit.parents) == 1:
                moves = _match_sealing(_entries(removed), _entries(added))
            yield from moves


def _entries(versions: Iterable[Version]) -> list[Version]:
    """Leave out candidates, which have the id of the entry that they would change and are not that entry."""
    return [version for version in versions if layout.area_of(version.path) != layout.INBOX]


def _match(removed: list[Version], added: list[Version]) -> list[Move]:
    """Pair files that have the same bytes and name, or else the same bytes, or else the same id."""
    moves = []
    for key in (_bytes_and_name, _bytes, _id):
        waiting = {key(version): version for version in added if key(version)}
        found = [Move(old, waiting.pop(key(old))) for old in removed if key(old) in waiting]
        paired = {version for move in found for version in move}
        removed = [version for version in removed if version not in paired]
        added = [version for version in added if version not in paired]
        moves += found
    return moves


def _match_sealing(removed: list[Version], added: list[Version]) -> list[Move]:
    """Pair a sealed file with the entry that its commit removed. One that had no random id gets a new one."""
    sealed = [version for version in added if has_sealed_name(version.path)]
    plain = [version for version in removed if layout.area_of(version.path) != layout.RECORDS]
    if len(sealed) == len(plain) == 1:
        return [Move(plain[0], sealed[0])]
    return []


def _bytes_and_name(version: Version) -> str | None:
    return f"{version.revision} {posixpath.basename(version.path)}"


def _bytes(version: Version) -> str | None:
    return version.revision


def _id(version: Version) -> str | None:
    return version.id


def _reachable(start: str, links: dict[str, list[str]]) -> list[str]:
    found = [start]
    for path in found:
        found += [other for other in dict.fromkeys(links.get(path, ())) if other not in found]
    return found
