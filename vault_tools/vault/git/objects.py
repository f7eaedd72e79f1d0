"""Reads commits and tags exactly as they are stored, so that a rewrite can keep every other byte."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pygit2
from pygit2.enums import ObjectType

from vault_tools.vault.git.committing import COMMITTER
from vault_tools.vault.git.raw_trees import Delta, Differ
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW

_LINKS = re.compile(rb"tree (\w{40})\n((?:parent \w{40}\n)*)")


class Commit(NamedTuple):
    """`headers` are those after the parents: author, committer, and perhaps a signature."""

    id: str
    tree: str
    parents: tuple[str, ...]
    headers: bytes
    message: str

    @property
    def stamp(self) -> bytes:
        """Who made it and when, which no erasure changes."""
        return b"\n".join(self.headers.split(b"\n", 2)[:2])

    @property
    def time(self) -> int:
        found = re.match(rb"author .*> (\d+)", self.headers)
        return int(found[1]) if found else 0

    @property
    def is_ours(self) -> bool:
        return "\ncommitter {} <{}>".format(*COMMITTER).encode() in self.headers


class Tag(NamedTuple):
    id: str
    target: str
    headers: bytes
    message: str


class Objects:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._odb = repository, repository.git.odb
        self._packs = next(iter(self._odb.backends))
        self._commits: dict[str, Commit] = {}
        self.differ = Differ(self.read)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._odb)

    def read(self, its_id: str) -> bytes:
        """Straight from the packs where it can, which skips libgit2's cache and its hashing."""
        try:
            return bytes(self._packs.read(its_id)[1])
        except KeyError:
            return self.checked(its_id)

    def checked(self, its_id: str) -> bytes:
        try:
            return bytes(self._odb.read(its_id)[1])
        except KeyError:
            raise pygit2.GitError(f"the object {its_id} is missing") from None

    def commit(self, its_id: str) -> Commit:
        if its_id not in self._commits:
            head, message = _split(self.read(its_id))
            if (links := _LINKS.match(head)) is None:
                raise pygit2.GitError(f"the commit {its_id} is damaged")
            parents = tuple(links[2].decode().split()[1::2])
            self._commits[its_id] = Commit(its_id, links[1].decode(), parents, head[links.end() :], message)
        return self._commits[its_id]

    def peel(self, ids: Iterable[str]) -> tuple[list[str], list[Tag]]:
        """The commits that these ids name, and the tags on the way, each after the tag that it names."""
        commits, tags = [], list[Tag]()
        for its_id in dict.fromkeys(ids):
            kind = self._odb.read(its_id)[0] if its_id in self._odb else None
            if kind == ObjectType.TAG:
                head, message = _split(self.read(its_id))
                tag = Tag(its_id, head[7:47].decode(), head[48:], message)
                below, inner = self.peel([tag.target])
                commits += below
                tags += [*inner, tag]
            elif kind == ObjectType.COMMIT:
                commits.append(its_id)
        return commits, tags

    def history(self, tips: Iterable[str]) -> list[Commit]:
        """Every commit that these reach, each after its parents."""
        done: dict[str, Commit] = {}
        waiting = list(tips)[::-1]
        while waiting:
            commit = self.commit(waiting[-1])
            if missing := [parent for parent in commit.parents if parent not in done]:
                waiting += missing[::-1]
            else:
                done[waiting.pop()] = commit
        return list(done.values())

    def changes(self, commit: Commit) -> list[Delta]:
        """Against its first parent."""
        before = self.commit(commit.parents[0]).tree if commit.parents else NEW
        return list(self.differ.between(before, commit.tree))

    def files(self, commit: str) -> dict[str, str]:
        return {delta.path: delta.after for delta in self.differ.between(NEW, self.commit(commit).tree)}

    def revisions(self, tips: Iterable[str]) -> set[str]:
        """Every version of every file in the history of these commits."""
        return {delta.after for commit in self.history(tips) for delta in self.changes(commit)} - {NEW}


def _split(raw: bytes) -> tuple[bytes, str]:
    head, _, message = raw.partition(b"\n\n")
    return head, message.decode(errors="surrogateescape")
