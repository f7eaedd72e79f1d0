"""Writes a filtered copy of a history into one pack. Every commit keeps its place, author and dates."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import NamedTuple

from vault_tools.vault.git import pack_format
from vault_tools.vault.git.objects import Commit, Objects, Tag
from vault_tools.vault.git.pack_format import Kind
from vault_tools.vault.git.raw_trees import Filter
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.spool import Spool

# A receipt's key opens digests of the history below its commit, so it goes when that history loses more.
RECEIPT_KEY = re.compile(r"^Receipt-Key: ([0-9a-f]{64})\n", re.MULTILINE)

# A signature does not hold for a changed commit or tag.
_SIGNATURE_HEADER = re.compile(rb"\n(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*")
_TAG_SIGNATURE = re.compile(r"^-----BEGIN \w+ SIGNATURE-----.*", re.MULTILINE | re.DOTALL)
_TAG_NAME_HEADER = re.compile(rb"^tag (?P<name>.*)", re.MULTILINE)
# Git's own default. Reading a tree applies every delta back to the last whole one.
_LONGEST_DELTA_CHAIN = 50


class Rewrite(NamedTuple):
    """What changes in a history. A saved erasure plan stores the fields in this order.

    `edits` gives, by path, the revision that replaces another, or `new` to remove it.
    `names` gives, by path, a new last part. `messages` gives, by the id of a commit or tag, its message.
    """

    edits: dict[str, dict[str, str]]
    names: dict[str, str]
    messages: dict[str, str]

    def path(self, old: str) -> str:
        """Return what a path becomes, once its file and its folders are renamed."""
        old_parts = []
        new_parts = []
        for part in old.split("/"):
            old_parts.append(part)
            new_parts.append(self.names.get("/".join(old_parts), part))
        return "/".join(new_parts)

    def revision(self, path: str, old: str) -> str:
        """Return what a revision of the file at `path` becomes."""
        return self.edits.get(path, {}).get(old, old)


def rewrite(
    repository: Repository, tips: Iterable[str], change: Rewrite, progress: Callable[[int, int], None]
) -> dict[str, str]:
    """Write the changed history, and return the new id of each commit and tag that changes.

    No reference moves, and a repeat gives the same ids.
    """
    objects = Objects(repository)
    heads, tags = objects.peel(tips)
    commits = objects.history(heads)
    new_ids: dict[str, str] = {}
    with closing(Spool(repository.folder)) as spool:
        pack = _PackWriter(spool)
        trees = Filter(objects.read, pack.add_tree, change.edits, change.names)
        for done, commit in enumerate(commits):
            progress(done, len(commits))
            raw = _rewrite_commit(commit, trees.apply(commit.tree), new_ids, change.messages)
            if raw:
                new_ids[commit.id] = pack.add(Kind.COMMIT, raw)
        for tag in tags:
            raw = _rewrite_tag(tag, new_ids, change.messages)
            if raw:
                new_ids[tag.id] = pack.add(Kind.TAG, raw)
        spool.publish(repository.folder)
    # libgit2 checks each object against its id, while the old history is still whole.
    for object_id in pack.written:
        objects.checked(object_id)
    return new_ids


def tag_text(tag: Tag) -> str:
    """Return a tag's name, a line feed and its message: the form in which `Rewrite.messages` has a tag."""
    header = _TAG_NAME_HEADER.search(tag.headers)
    name = header["name"].decode(errors="surrogateescape") if header else ""
    return f"{name}\n{tag.message}"


def _rewrite_commit(
    old: Commit, tree: str, new_ids: Mapping[str, str], messages: Mapping[str, str]
) -> bytes | None:
    """Return the raw commit that takes the place of `old`, or None if it stays as it is."""
    parents = tuple(new_ids.get(parent, parent) for parent in old.parents)
    message = messages.get(old.id, old.message)
    if tree == old.tree and parents == old.parents and message == old.message:
        return None
    links = f"tree {tree}\n" + "".join(f"parent {parent}\n" for parent in parents)
    headers = _SIGNATURE_HEADER.sub(b"", old.headers)
    return links.encode() + headers + b"\n\n" + _encode(RECEIPT_KEY.sub("", message))


def _rewrite_tag(old: Tag, new_ids: Mapping[str, str], messages: Mapping[str, str]) -> bytes | None:
    """Return the raw tag that takes the place of `old`, or None if it stays as it is."""
    if old.target not in new_ids and old.id not in messages:
        return None
    name, _, message = messages.get(old.id, tag_text(old)).partition("\n")
    headers = _TAG_NAME_HEADER.sub(lambda _: b"tag " + _encode(name), old.headers)
    target = new_ids.get(old.target, old.target)
    return f"object {target}\n".encode() + headers + b"\n\n" + _encode(_TAG_SIGNATURE.sub("", message))


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class _WrittenTree(NamedTuple):
    """The last tree written for a folder, and how many were written for it in all."""

    id: str
    raw: bytes
    number: int


_NO_TREE = _WrittenTree(id="", raw=b"", number=0)


class _PackWriter:
    """Adds objects to a spool. `written` has their ids, in the order in which deltas are quickest to read."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._last_trees: dict[str, _WrittenTree] = {}
        self.written: dict[str, None] = {}

    def add(self, kind: Kind, raw: bytes) -> str:
        """Add a commit or a tag, and return its id."""
        object_id = pack_format.object_id(kind, raw)
        self.written[object_id] = None
        self._spool.put(object_id, kind, raw)
        return object_id

    def add_tree(self, folder: str, raw: bytes) -> str:
        """Add a tree, and return its id.

        It is stored as its difference from the folder's last tree. Whole, they would take gigabytes.
        """
        tree_id = pack_format.object_id(Kind.TREE, raw)
        if tree_id in self.written:
            return tree_id
        self.written[tree_id] = None
        last = self._last_trees.get(folder, _NO_TREE)
        starts_chain = last.number % _LONGEST_DELTA_CHAIN == 0
        if starts_chain or not raw or not last.raw:
            self._spool.put(tree_id, Kind.TREE, raw)
        else:
            self._spool.put(tree_id, Kind.DELTA, pack_format.delta(last.raw, raw), base_id=last.id)
        self._last_trees[folder] = _WrittenTree(id=tree_id, raw=raw, number=last.number + 1)
        return tree_id
