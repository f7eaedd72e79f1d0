"""Keeps the index of a vault up to date, and lists its files. That takes no model and no ranking."""

import zlib
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vault_tools.models.embedder import silent
from vault_tools.search.deadline import NEVER, Deadline
from vault_tools.search.large_builds import BuildJob, BuildStrategy, Handover
from vault_tools.search.results import IndexedFile
from vault_tools.search.shard import Shard, Slice
from vault_tools.text.progress import Progress
from vault_tools.vault import layout, pending_erasure, scan
from vault_tools.vault.visibility import View, visible

if TYPE_CHECKING:
    from vault_tools.search.watcher import Watcher


class FileIndex:
    """The index of the vault at `root`, stored in the folder `cache`.

    With a `watcher`, only folders that have changed are scanned. With a `build_strategy`, large builds
    are left to it.
    """

    def __init__(
        self,
        root: Path,
        cache: Path,
        progress: Progress = silent,
        *,
        watcher: "Watcher | None" = None,
        build_strategy: BuildStrategy | None = None,
    ) -> None:
        self._root = root
        self._cache = cache
        self._progress = progress
        self._watcher = watcher
        self._build_strategy = build_strategy
        self._shards: dict[str, Shard] = {}

    def files(self, view: View, areas: Collection[str]) -> list[IndexedFile]:
        """Return the visible files of these areas, sorted by path."""
        files = []
        for segment, is_visible in self._slices(view, areas):
            files += [segment.file(row) for row in np.flatnonzero(is_visible).tolist()]
        return sorted(files)

    def lookup(
        self, view: View, areas: Collection[str], *, id: str | None = None, fingerprint: str | None = None
    ) -> list[IndexedFile]:
        """Return the visible files that have this id, or a section with this fingerprint."""
        values = [value for value in (id, fingerprint) if value]
        possible: set[IndexedFile] = set()
        for segment, is_visible in self._slices(view, areas):
            for value in values:
                possible.update(segment.file(row) for row in segment.files_naming(value) if is_visible[row])
        return sorted(file for file in possible if (id and file.id == id) or fingerprint in file.fingerprints)

    def _handover(
        self, view: View, areas: Collection[str], embedded_kinds: Collection[str] = ()
    ) -> Handover | None:
        """Return what gives this call's build to the build strategy. None if there is no strategy."""
        if self._build_strategy is None:
            return None
        return Handover(self._build_strategy, BuildJob(view=view, areas=areas, embedded_kinds=embedded_kinds))

    def _slices(
        self, view: View, areas: Collection[str], handover: Handover | None = None, deadline: Deadline = NEVER
    ) -> list[Slice]:
        """Bring these areas up to date, and return those of their files that `view` can see."""
        # A build in another process cannot be stopped at a deadline.
        if handover is None and deadline == NEVER:
            handover = self._handover(view, areas)
        if self._watcher:
            if pending_erasure.find(self._root):
                # An erasure hides its targets before it changes any file that is watched.
                self._shards.clear()
            self._watcher.catch_up()
        folders = scan.folders(self._root, view, list(dict.fromkeys(areas)))
        shards = {folder: self._shard(folder) for folder in folders}
        if view.team and "projects" in areas:
            shards[layout.TEAM] = self._team_shard(Path(view.team))
        slices = []
        for folder, shard in shards.items():
            for segment, is_live in shard.refresh(handover, deadline):
                is_visible = segment.test_access(partial(visible, view, f"{folder}/any.md"))
                slices.append(Slice(segment, is_live & is_visible))
        return slices

    def _shard(self, folder: str) -> Shard:
        if folder not in self._shards:
            area = folder.partition("/")[0]
            cache = self._cache / f"{area}-{zlib.crc32(ascii(folder).encode()):08x}"
            self._shards[folder] = Shard(self._root, folder, cache, self._progress, self._watcher)
        return self._shards[folder]

    def _team_shard(self, copy: Path) -> Shard:
        """Return the shard of a team's lessons, which are read wherever a project's own are."""
        if str(copy) not in self._shards:
            cache = self._cache / f"team-{copy.name}"
            self._shards[str(copy)] = Shard(copy, layout.TEAM, cache, self._progress)
        return self._shards[str(copy)]
