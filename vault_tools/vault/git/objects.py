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

_COMMIT_LINKS = re.compile(rb"tree (?P<tree>\w{40})\n(?P<parents>(?:parent \w{40}\n)*)")
_OUR_COMMITTER_HEADER = "\ncommitter {} <{}>".format(*COMMITTER).encode()


class Commit(NamedTuple):
    """A commit. `headers` are those after the parents: author, committer, and perhaps a signature."""

    id: str
    tree: str
    parents: tuple[str, ...]
    headers: bytes
    message: str

    @property
    def stamp(self) -> bytes:
        """The author and committer lines: who made it and when, which no erasure changes."""
        return b"\n".join(self.headers.split(b"\n", 2)[:2])

    @property
    def time(self) -> int:
        """When it was authored, in POSIX seconds."""
        found = re.match(rb"author .*> (\d+)", self.headers)
        return int(found[1]) if found else 0

    @property
    def is_ours(self) -> bool:
        """Whether one of our commands made it."""
        return _OUR_COMMITTER_HEADER in self.headers


class Tag(NamedTuple):
    """An annotated tag. `headers` are those after the one that names its `target`."""

    id: str
    target: str
    headers: bytes
    message: str


class Objects:
    """The objects of a repository. Iterating gives the id of each, whether anything refers to it or not."""

    def __init__(self, repository: Repository) -> None:
        # Kept, because a Repository closes its packs once it is collected.
        self._repository = repository
        self._database = repository.git.odb
        self._packs = next(iter(self._database.backends))
        self._commits: dict[str, Commit] = {}
        self.differ = Differ(self.read)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._database)

    def read(self, object_id: str) -> bytes:
        """Return an object's bytes. One in a pack is read directly, without libgit2's cache and hashing."""
        try:
            _, data = self._packs.read(object_id)
        except KeyError:
            return self.checked(object_id)
        return bytes(data)

    def checked(self, object_id: str) -> bytes:
        """Return an object's bytes, which libgit2 has checked against its id."""
        try:
            _, data = self._database.read(object_id)
        except KeyError:
            raise pygit2.GitError(f"the object {object_id} is missing") from None
        return bytes(data)

    def commit(self, commit_id: str) -> Commit:
        """Return a commit, which is parsed only once."""
        if commit_id not in self._commits:
            self._commits[commit_id] = _parse_commit(commit_id, self.read(commit_id))
        return self._commits[commit_id]

    def peel(self, ids: Iterable[str]) -> tuple[list[str], list[Tag]]:
        """Return the commits that these ids name, and the tags between, each after the tag that it names."""
        commits: list[str] = []
        tags: list[Tag] = []
        for object_id in dict.fromkeys(ids):
            if object_id not in self._database:
                continue
            kind, data = self._database.read(object_id)
            if kind == ObjectType.COMMIT:
                commits.append(object_id)
            elif kind == ObjectType.TAG:
                tag = _parse_tag(object_id, bytes(data))
                inner_commits, inner_tags = self.peel([tag.target])
                commits += inner_commits
                tags += [*inner_tags, tag]
        return commits, tags

    def history(self, tips: Iterable[str]) -> list[Commit]:
        """Return every commit that these reach, each after its parents."""
        done: dict[str, Commit] = {}
        stack = list(tips)
        stack.reverse()
        while stack:
            commit = self.commit(stack[-1])
            missing = [parent for parent in commit.parents if parent not in done]
            if missing:
                stack += reversed(missing)
            else:
                done[stack.pop()] = commit
        return list(done.values())

    def changes(self, commit: Commit) -> list[Delta]:
        """Return the files in which a commit differs from its first parent."""
        before = self.commit(commit.parents[0]).tree if commit.parents else NEW
        return list(self.differ.between(before, commit.tree))

    def files(self, commit: str) -> dict[str, str]:
        """Return the revision of every file of a commit, by path."""
        return {delta.path: delta.after for delta in self.differ.between(NEW, self.commit(commit).tree)}

    def revisions(self, tips: Iterable[str]) -> set[str]:
        """Return every version of every file in the history of these commits."""
        return {delta.after for commit in self.history(tips) for delta in self.changes(commit)} - {NEW}


def _parse_commit(commit_id: str, raw: bytes) -> Commit:
    headers, message = _split_off_message(raw)
    links = _COMMIT_LINKS.match(headers)
    if links is None:
        raise pygit2.GitError(f"the commit {commit_id} is damaged")
    return Commit(
        id=commit_id,
        tree=links["tree"].decode(),
        parents=tuple(line.removeprefix("parent ") for line in links["parents"].decode().splitlines()),
        headers=headers[links.end() :],
        message=message,
    )


def _parse_tag(tag_id: str, raw: bytes) -> Tag:
    headers, message = _split_off_message(raw)
    first_line, _, other_headers = headers.partition(b"\n")
    target = first_line.removeprefix(b"object ").decode()
    return Tag(id=tag_id, target=target, headers=other_headers, message=message)


def _split_off_message(raw: bytes) -> tuple[bytes, str]:
    headers, _, message = raw.partition(b"\n\n")
    return headers, message.decode(errors="surrogateescape")
