"""What is remembered of erased entries, so that neither sync nor import brings them back.

A tombstone travels with the vault and holds random ids and line numbers only. An imported item that has no
such id is known by a keyed digest of its source, which stays on this machine.
"""

import hmac
import json
import os
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import stores
from vault_tools.vault import layout, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

FOLDER = f"{layout.RECORDS}/tombstones"

# The form of the ids that we make, and of the random UUIDs (versions 4 and 7) that clients give their chats.
RANDOM_ID = re.compile("[a-hjkmnp-tv-z][a-hjkmnp-tv-z0-9]{9}")
_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_KEY_BYTES = 32
_DIGEST_CHARS = 16


class _ErasedSources(NamedTuple):
    key: str
    digests: set[str]


class Erased:
    """What has been erased from a vault, for an import to ask."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._has_tombstones = False
        self._entries: set[str] = set()
        self._chats: set[str] = set()
        for file in (vault.root / FOLDER).glob("*.json"):
            data = file.read_bytes()
            self._has_tombstones = True
            self._entries |= listed(data, "entries")
            self._chats |= listed(data, "chats")

    def bars(self, path: str, data: bytes) -> bool:
        """Return whether importing `data` as `path` would restore something that was erased."""
        if not self._has_tombstones or not path.lower().endswith(".md"):
            return False
        try:
            entry = documents.parse(path, data)
        except VaultError:
            return False
        if entry.id in self._entries or chat_id(entry) in self._chats:
            return True
        source = source_of(entry)
        return source is not None and any(_digest(one.key, source) in one.digests for one in self._sources)

    @cached_property
    def _sources(self) -> list[_ErasedSources]:
        stored = private_files.read_json(stores.ERASED_SOURCES.path(self._vault))
        return [
            _ErasedSources(key=one.get("key", ""), digests=set(one.get("digests", [])))
            for one in (stored, *stored.get("adopted", []))
        ]


def path_of(erasure_id: str) -> str:
    """Return where the vault keeps an erasure's tombstone."""
    return f"{FOLDER}/{erasure_id}.json"


def compose(erasure_id: str, entries: Iterable[str], chats: Iterable[str], lines: Iterable[str]) -> bytes:
    """Return a tombstone. `entries` are gone in every version, and `chats` lost some or all of their text."""
    fields = {"id": erasure_id, "entries": sorted(entries), "chats": sorted(chats), "lines": sorted(lines)}
    return json.dumps(fields, indent=1).encode() + b"\n"


def listed(data: bytes, field: str) -> set[str]:
    """Return the ids in one field of a tombstone. A file that does not parse lists nothing."""
    try:
        return set(map(str, json.loads(data)[field]))
    except (ValueError, KeyError, TypeError):
        return set()


def random_id(entry: Document) -> str | None:
    """Return an entry's id if we made it. One that someone typed could say what the entry was about."""
    return entry.id if RANDOM_ID.fullmatch(entry.id or "") else None


def chat_id(entry: Document) -> str | None:
    """Return the random id that its client gave an imported conversation, if there is one."""
    if entry.kind != "conversation":
        return None
    ids: list[str] = _UUID.findall(entry.field("imported_from") or "")
    return ids[-1] if ids else None


def source_of(entry: Document) -> str | None:
    """Return the part of an imported item's mark that the next import of it will have too."""
    source, _, _ = (entry.field("import_mark") or "").partition("-")
    return source or None


def remember_sources(vault: Vault, sources: Collection[str]) -> None:
    """Record on this machine that these sources must not be imported again."""
    if not sources:
        return
    with private_files.editing_json(stores.ERASED_SOURCES.path(vault)) as stored:
        key = stored.setdefault("key", os.urandom(_KEY_BYTES).hex())
        digests = {_digest(key, source) for source in sources}
        stored["digests"] = sorted(digests.union(stored.get("digests", [])))


def _digest(key: str, source: str) -> str:
    return hmac.digest(key.encode(), source.encode(errors="replace"), "sha256").hex()[:_DIGEST_CHARS]
