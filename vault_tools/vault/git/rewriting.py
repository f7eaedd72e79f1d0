"""Writes a filtered copy of a history into one pack. Every commit keeps its place, author and dates."""

import hashlib
import re
import struct
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import NamedTuple

from vault_tools.vault.git.objects import Commit, Objects, Tag
from vault_tools.vault.git.raw_trees import Filter, shared_ends
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.spool import Spool

# A receipt's key opens digests of the history below its commit, so it goes when that history loses more.
RECEIPT_KEY = re.compile(r"^Receipt-Key: ([0-9a-f]{64})\n", re.MULTILINE)

_SIGNATURE = re.compile(rb"\n(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*")
_TAG_SIGNATURE = re.compile(r"^-----BEGIN \w+ SIGNATURE-----.*", re.MULTILINE | re.DOTALL)
_KINDS = {b"commit": 1, b"tree": 2, b"tag": 4}
_DELTA = 7
_LONGEST_CHAIN = 50


class Rewrite(NamedTuple):
    """By path, the revision that replaces another, or `new`; by path, a new last part; by id, a message."""

    edits: dict[str, dict[str, str]]
    names: dict[str, str]
    messages: dict[str, str]

    def path(self, old: str) -> str:
        parts = old.split("/")
        return "/".join(self.names.get("/".join(parts[:n]), part) for n, part in enumerate(parts, 1))

    def revision(self, path: str, old: str) -> str:
        return self.edits.get(path, {}).get(old, old)


def rewrite(
    repository: Repository, tips: Iterable[str], change: Rewrite, progress: Callable[[int, int], None]
) -> dict[str, str]:
    """The new id of each commit and tag that changes. No reference moves, and a repeat gives the same."""
    objects, images = Objects(repository), dict[str, str]()
    heads, tags = objects.peel(tips)
    commits = objects.history(heads)
    with closing(_Pack(repository)) as pack:
        trees = Filter(objects.read, pack.add_tree, change.edits, change.names)
        for done, commit in enumerate(commits):
            progress(done, len(commits))
            if raw := _commit(commit, trees.apply(commit.tree), images, change.messages):
                images[commit.id] = pack.add(b"commit", raw)
        for tag in tags:
            if raw := _tag(tag, images, change.messages):
                images[tag.id] = pack.add(b"tag", raw)
        pack.spool.publish(repository.folder)
    # libgit2 checks each object against its id, while the old history is still whole.
    for its_id in pack.written:
        objects.checked(its_id)
    return images


def tag_text(tag: Tag) -> str:
    """Its name, then its message: the form in which `Rewrite.messages` has a tag."""
    name = re.search(rb"(?m)^tag (.*)", tag.headers)
    return f"{name[1].decode(errors='surrogateescape') if name else ''}\n{tag.message}"


def _commit(old: Commit, tree: str, images: Mapping[str, str], messages: Mapping[str, str]) -> bytes | None:
    parents = tuple(images.get(parent, parent) for parent in old.parents)
    message = messages.get(old.id, old.message)
    if (tree, parents, message) == (old.tree, old.parents, old.message):
        return None
    links = "".join([f"tree {tree}\n", *(f"parent {parent}\n" for parent in parents)])
    return links.encode() + _SIGNATURE.sub(b"", old.headers) + b"\n\n" + _bytes(RECEIPT_KEY.sub("", message))


def _tag(old: Tag, images: Mapping[str, str], messages: Mapping[str, str]) -> bytes | None:
    if old.target not in images and old.id not in messages:
        return None
    name, _, message = messages.get(old.id, tag_text(old)).partition("\n")
    headers = re.sub(rb"(?m)^tag .*", lambda _: b"tag " + _bytes(name), old.headers)
    target = images.get(old.target, old.target).encode()
    return b"object %b\n%b\n\n%b" % (target, headers, _bytes(_TAG_SIGNATURE.sub("", message)))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class _Pack:
    """A tree is stored as its difference from the folder's last one; whole, they would take gigabytes."""

    def __init__(self, repository: Repository) -> None:
        self.spool = Spool(repository.folder)
        self.written: dict[str, None] = {}
        self._last: dict[str, tuple[str, bytes, int]] = {}

    def add(self, kind: bytes, raw: bytes) -> str:
        if (its_id := _id_of(kind, raw)) not in self.written:
            self.written[its_id] = None
            self.spool.put(its_id, _KINDS[kind], raw)
        return its_id

    def add_tree(self, folder: str, raw: bytes) -> str:
        if (its_id := _id_of(b"tree", raw)) not in self.written:
            self.written[its_id] = None
            base, old, depth = self._last.get(folder, ("", b"", 0))
            if depth % _LONGEST_CHAIN and raw and old:
                self.spool.put(its_id, _DELTA, _difference(old, raw), bytes.fromhex(base))
            else:
                self.spool.put(its_id, _KINDS[b"tree"], raw)
            self._last[folder] = its_id, raw, depth + 1
        return its_id

    def close(self) -> None:
        self.spool.close()


def _id_of(kind: bytes, raw: bytes) -> str:
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(raw), raw), usedforsecurity=False).hexdigest()


def _difference(old: bytes, new: bytes) -> bytes:
    """In Git's delta format: both sizes, then copy the start, insert the middle, copy the end."""
    start, end = shared_ends(old, new)
    middle = new[start : len(new) - end]
    pieces = (middle[at : at + 127] for at in range(0, len(middle), 127))
    inserted = b"".join(bytes([len(piece)]) + piece for piece in pieces)
    return _size(len(old)) + _size(len(new)) + _copy(0, start) + inserted + _copy(len(old) - end, len(old))


def _copy(start: int, end: int) -> bytes:
    return b"".join(struct.pack("<BIH", 0xBF, at, min(0xFFFF, end - at)) for at in range(start, end, 0xFFFF))


def _size(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)
