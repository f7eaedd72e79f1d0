"""What the resident process keeps loaded between requests: a model, and the indexes of a few vaults."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from vault_tools.models.embedder import Embedder
from vault_tools.models.store import ModelStore
from vault_tools.search.index import SearchIndex
from vault_tools.search.shard import Shard, Slice
from vault_tools.search.watcher import Watcher
from vault_tools.vault import app_dirs, pending_erasure
from vault_tools.vault.vault import Vault

MOST_VAULTS = 4
# A build takes far more memory than serving does, and a process never gives all of it back.
MOST_BUILT_HERE = 2_000


class WarmCache:
    def __init__(self) -> None:
        self._model: tuple[object, ...] = ()
        self._name: str | None = None
        self._embedder: Embedder | None = None
        self._libraries: dict[tuple[Path, Path, bool], _Resident] = {}

    def embedder(self, name: str | None) -> Embedder | None:
        """Loaded again if its name has changed, or a model was fetched meanwhile."""
        model = (name, _stamp(app_dirs.models_folder()), _stamp(os.path.expanduser(name or "")))
        if model != self._model:
            self._embedder = ModelStore(app_dirs.models_folder()).embedder(name)
            self._model, self._name = model, name
            while self._libraries:
                self._libraries.popitem()[1].close()
        return self._embedder

    def library(self, vault: Vault, embedder: Embedder | None) -> SearchIndex:
        key = (vault.root, vault.cache, embedder is None)
        found = self._libraries.pop(key, None) or _Resident(
            vault, embedder, self._name if embedder else "none"
        )
        self._libraries[key] = found
        if len(self._libraries) > MOST_VAULTS:
            self._libraries.pop(next(iter(self._libraries))).close()
        return cast(SearchIndex, found)


class _LargeBuild(Exception):
    pass


class _Resident:
    """Stands for a Library. It scans only folders that have changed, and leaves large builds to a child."""

    def __init__(self, vault: Vault, embedder: Embedder | None, model: str | None) -> None:
        self._recipe = (vault.root, vault.cache, app_dirs.models_folder(), model)
        self._watcher = Watcher(vault.root)
        self._shards = _WatchedShards(self._watcher)
        self._library = SearchIndex(vault.root, vault.cache, embedder, self._progress, self._shards)
        self._builds_here = False

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._library, name)
        return partial(self._call, name, found) if callable(found) else found

    def close(self) -> None:
        self._watcher.close()

    def _call(self, name: str, method: Callable[..., Any], /, *arguments: object, **options: object) -> Any:
        if pending_erasure.find(self._recipe[0]):
            # An erasure hides its targets before it changes any file that is watched.
            self._shards.clear()
        self._watcher.catch_up()
        with suppress(_LargeBuild):
            return method(*arguments, **options)
        # The child asks the same, and so leaves on disk what the answer needs. The rest is built here.
        job = pickle.dumps((self._recipe, name, arguments, options))
        child = subprocess.run([sys.executable, "-P", "-m", __name__], input=job, capture_output=True)
        self._shards.clear()
        if name == "rebuild" and child.returncode == 0:
            return None
        self._builds_here = True
        try:
            self._watcher.catch_up()
            return method(*arguments, **options)
        finally:
            self._builds_here = False

    def _progress(self, label: str, done: int, total: int) -> None:
        if total > MOST_BUILT_HERE and not self._builds_here:
            raise _LargeBuild


class _WatchedShards(dict[str, Shard]):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def __setitem__(self, folder: str, shard: Shard) -> None:
        super().__setitem__(folder, cast(Shard, _WatchedShard(shard, folder, self._watcher)))


class _WatchedShard:
    def __init__(self, shard: Shard, folder: str, watcher: Watcher) -> None:
        self._shard, self._folder, self._watcher = shard, folder, watcher
        self._slices: list[Slice] = []
        self._seen: int | None = None

    def refresh(self) -> list[Slice]:
        if (changed := self._watcher.last_change(self._folder)) != self._seen:
            self._slices, self._seen = self._shard.refresh(), changed
        return self._slices


def _stamp(place: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(place)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns


def _build() -> None:
    (root, cache, models, model), name, arguments, options = pickle.load(sys.stdin.buffer)
    getattr(SearchIndex(root, cache, ModelStore(models).embedder(model)), name)(*arguments, **options)


if __name__ == "__main__":
    _build()
