"""Keeps the result of comparing all entries, for as long as none of them changes.

It holds no text: a digest of what was compared, and each pair as positions in that list.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from vault_tools.errors import VaultError
from vault_tools.local import resident_socket, stores
from vault_tools.vault import private_files
from vault_tools.vault.vault import Vault
from vault_tools.vault.visibility import View

Relation = Literal["duplicate", "contradicts", "refines"]


class FoundPair(NamedTuple):
    """Two claims that conflict, each as the position of its file, and its own among that file's claims."""

    relation: Relation
    newer_file: int
    newer_claim: int
    older_file: int
    older_claim: int


class ConflictCache:
    """The pairs among the files of one view. `model` is the identity of the embedder that compares them."""

    def __init__(self, vault: Vault, view: View, revisions: Sequence[tuple[str, str]], model: str) -> None:
        """`revisions` has the path and the revision of each file."""
        # The name must not give away a project that is renamed or forgotten.
        self._file = stores.CONFLICT_CACHE.path(vault) / _digest([view.slug, view.all_projects])
        # Another build may judge by other rules.
        self._key = _digest([resident_socket.BUILD.hex(), model, revisions])

    def read(self) -> list[FoundPair] | None:
        """Return the pairs, or None if they are outdated, damaged or missing."""
        with suppress(OSError, VaultError, KeyError, TypeError):
            stored = private_files.read_json(self._file)
            return [FoundPair(*pair) for pair in stored[self._key]]
        return None

    def write(self, pairs: list[FoundPair]) -> None:
        """Keep the pairs, if the cache folder can be written."""
        with suppress(OSError):
            private_files.write_private(self._file, json.dumps({self._key: pairs}).encode())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
