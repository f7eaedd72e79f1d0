"""What the resident process keeps loaded between requests: a model, and the indexes of a few vaults."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tools.models.embedder import Embedder
from vault_tools.models.store import NONE, ModelStore
from vault_tools.search.child_build import build_in_child
from vault_tools.search.index import SearchIndex
from vault_tools.search.watcher import Watcher
from vault_tools.vault import app_dirs
from vault_tools.vault.vault import Vault

# Beyond this many, the index that was used longest ago is closed.
MOST_VAULTS = 4


class _IndexKey(NamedTuple):
    root: Path
    cache: Path
    has_model: bool


class _OpenIndex(NamedTuple):
    search_index: SearchIndex
    watcher: Watcher


class WarmCache:
    """Hands out the same model and indexes to one request after another."""

    def __init__(self) -> None:
        self._model_name: str | None = None
        self._model_stamp: object = None
        self._embedder: Embedder | None = None
        # In order of use, the latest last.
        self._indexes: dict[_IndexKey, _OpenIndex] = {}

    def embedder(self, name: str | None) -> Embedder | None:
        """Return the named model. It is loaded again if the name has changed, or a model was fetched."""
        models = app_dirs.models_folder()
        stamp = (name, _folder_stamp(models), _folder_stamp(os.path.expanduser(name or "")))
        if stamp != self._model_stamp:
            self._embedder = ModelStore(models).embedder(name)
            self._model_name = name
            self._model_stamp = stamp
            for key in list(self._indexes):
                self._close(key)
        return self._embedder

    def index(self, vault: Vault, embedder: Embedder | None) -> SearchIndex:
        """Return the vault's index. It scans only changed folders, and leaves large builds to a child."""
        key = _IndexKey(root=vault.root, cache=vault.cache, has_model=embedder is not None)
        opened = self._indexes.pop(key, None) or self._open(vault, embedder)
        self._indexes[key] = opened
        if len(self._indexes) > MOST_VAULTS:
            self._close(next(iter(self._indexes)))
        return opened.search_index

    def _open(self, vault: Vault, embedder: Embedder | None) -> _OpenIndex:
        watcher = Watcher(vault.root)
        strategy = partial(
            build_in_child,
            root=vault.root,
            cache=vault.cache,
            models=app_dirs.models_folder(),
            model=self._model_name if embedder else NONE,
        )
        index = SearchIndex(vault.root, vault.cache, embedder, watcher=watcher, build_strategy=strategy)
        return _OpenIndex(index, watcher)

    def _close(self, key: _IndexKey) -> None:
        self._indexes.pop(key).watcher.close()


def _folder_stamp(folder: str | Path) -> tuple[int, int] | None:
    """Return a value that changes when the folder is replaced or gains a file. None if there is no folder."""
    try:
        status = os.stat(folder)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns
