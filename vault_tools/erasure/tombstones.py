"""What is remembered of erased entries, so that neither sync nor import brings them back.

A tombstone travels with the vault and holds random ids only. An imported item that has no such id is known
by a keyed digest of its source, which stays on this machine.
"""

import hmac
import json
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import layout, private_files
from vault_tools.vault.format import documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.vault import Vault

FOLDER = f"{layout.RECORDS}/tombstones"

_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")


def path_of(erasure: str) -> str:
    return f"{FOLDER}/{erasure}.json"


def compose(erasure: str, entries: Iterable[str], chats: Iterable[str]) -> bytes:
    """`entries` are gone in every version. `chats` lost some or all of their text."""
    fields = {"id": erasure, "entries": sorted(entries), "chats": sorted(chats)}
    return json.dumps(fields, indent=1).encode() + b"\n"


def listed(data: bytes, field: str) -> set[str]:
    """A file that does not parse lists nothing."""
    try:
        return set(map(str, json.loads(data)[field]))
    except (ValueError, KeyError, TypeError):
        return set()


def random_id(entry: Document) -> str | None:
    """An id that someone typed could say what the entry was about."""
    return entry.id if re.fullmatch("[a-hjkmnp-tv-z][a-hjkmnp-tv-z0-9]{9}", entry.id or "") else None


def chat_id(entry: Document) -> str | None:
    found = _UUID.findall(entry.field("imported_from") or "") if entry.kind == "conversation" else []
    return str(found[-1]) if found else None


def source_of(entry: Document) -> str | None:
    """The part of an imported item's mark that the next import of it will have too."""
    return (entry.field("import_mark") or "").partition("-")[0] or None


def remember_sources(vault: Vault, sources: Iterable[str]) -> None:
    if sources := list(sources):
        with private_files.editing_json(_sources_file(vault)) as stored:
            key = stored.setdefault("key", os.urandom(32).hex())
            stored["digests"] = sorted({*stored.get("digests", []), *(_digest(key, s) for s in sources)})


class Erased:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        stones = [file.read_bytes() for file in (vault.root / FOLDER).glob("*.json")]
        self._entries = {its_id for stone in stones for its_id in listed(stone, "entries")}
        self._chats = {its_id for stone in stones for its_id in listed(stone, "chats")}
        self._any = bool(stones)

    def bars(self, path: str, data: bytes) -> bool:
        """Whether importing `data` as `path` would restore something that was erased."""
        if not self._any or not path.lower().endswith(".md"):
            return False
        try:
            entry = documents.parse(path, data)
        except VaultError:
            return False
        (key, digests), source = self._sources, source_of(entry)
        is_listed = entry.id in self._entries or chat_id(entry) in self._chats
        return is_listed or (source is not None and _digest(key, source) in digests)

    @cached_property
    def _sources(self) -> tuple[str, set[str]]:
        stored = private_files.read_json(_sources_file(self._vault))
        return stored.get("key", ""), set(stored.get("digests", []))


def _sources_file(vault: Vault) -> Path:
    return vault.config / "erased-sources.json"


def _digest(key: str, source: str) -> str:
    return hmac.digest(key.encode(), source.encode(errors="replace"), "sha256").hex()[:16]
