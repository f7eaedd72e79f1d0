"""Opens a vault's repository, says whether it can be written, and reads what it has committed."""

import weakref
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import DeltaStatus, DiffOption, RepositoryOpenFlag

from vault_tools.errors import WriteError
from vault_tools.vault import disk
from vault_tools.vault.folders import shared_folder_of
from vault_tools.vault.git import failures
from vault_tools.vault.revisions import NEW

# By default every page of a pack that was read stays mapped, and counts as this process's memory.
_PACK_WINDOW_BYTES = 8 * 1024 * 1024
_MAPPED_BYTES = 8 * _PACK_WINDOW_BYTES
# Every Git passes over an ignore file that is missing. The null device would stop Git for Windows.
_NO_IGNORE_FILE = ".git/no-global-ignores"
# The file or folder that Git keeps while a command is unfinished, and that command.
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class TreeReader:
    """Looks up paths in a tree. It keeps each folder, which libgit2 would parse again for every path."""

    def __init__(self, tree: pygit2.Tree | None) -> None:
        self._tree = tree
        self._folders = {"": tree}

    def revision(self, path: str) -> str:
        """Return the revision of `path`, or `new` if it is not there."""
        folder_path, _, name = path.rpartition("/")
        folder = self.folder(folder_path)
        if folder is None or name not in folder:
            return NEW
        return str(folder[name].id)

    def folder(self, path: str) -> pygit2.Tree | None:
        """Return the folder at `path`, or None if there is none."""
        if path not in self._folders:
            self._folders[path] = self._find_folder(path)
        return self._folders[path]

    def _find_folder(self, path: str) -> pygit2.Tree | None:
        if self._tree is None or path not in self._tree:
            return None
        found = self._tree[path]
        return found if isinstance(found, pygit2.Tree) else None


class Repository:
    """The Git repository at `root`. `git` is pygit2's handle, and `folder` is its .git."""

    def __init__(self, root: Path) -> None:
        self.root = root
        pygit2.settings.mwindow_size = _PACK_WINDOW_BYTES
        pygit2.settings.mwindow_mapped_limit = _MAPPED_BYTES
        # It has to be set before the first reference is read, or libgit2 syncs no branch of this repository.
        pygit2.settings.enable_fsync_gitdir(True)
        with self.explained():
            self.git = pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)
            if _setting(self.git, "extensions.objectformat") not in ("", "sha1"):
                raise pygit2.GitError("object format")
        self.folder: Path = Path(self.git.path)
        # pygit2's object refers to itself, and would keep packs open, erased ones too, until a collection.
        weakref.finalize(self, self.git.free).atexit = False

    def explained(self) -> AbstractContextManager[None]:
        """Return a context that turns libgit2's errors into ones that name the way out."""
        return explained(self.root)

    def command(self, arguments: str) -> str:
        """Return a `git` command line for this repository, to quote in a hint."""
        return failures.command_line(self.root, arguments)

    def require_writable(self) -> None:
        """Refuse an unfinished merge or the like, an index that libgit2 cannot read, and a detached HEAD."""
        for marker, action in _UNFINISHED.items():
            if (self.folder / marker).exists():
                hint = f"Finish it, or run `{self.command(f'{action} --abort')}`."
                raise WriteError("git_busy", f"The vault is in the middle of a {action}.", hint)
        if any(self.folder.glob("sharedindex.*")) or _setting(self.git, "index.sparse"):
            # Opened this way, an index that libgit2 cannot read fails without a stray warning.
            self.git.index.read()
        if self.git.head_is_detached:
            hint = f"Run `{self.command('switch main')}`."
            raise WriteError("git_busy", "The vault is on a detached HEAD.", hint)

    @property
    def obeys_global_ignores(self) -> bool:
        """Whether `ignore_global_ignores` has yet to be called for this repository."""
        return _setting(self.git, "core.excludesFile") != _NO_IGNORE_FILE

    @property
    def stops_git_for_windows(self) -> bool:
        """Whether the ignore file is `nul`, which makes `git status` fail there."""
        return _setting(self.git, "core.excludesFile").lower() == "nul"

    def ignore_global_ignores(self) -> None:
        """Switch off the global ignore file, where a pattern such as `logs/` would hide part of the vault."""
        self.configure({"core.excludesFile": _NO_IGNORE_FILE})

    def configure(self, settings: Mapping[str, str]) -> None:
        """Set these keys of the repository's config, at once and durably. The caller holds the write lock.

        A copy is edited, since libgit2 replaces a config file without syncing it.
        """
        import tempfile

        file = shared_folder_of(self.folder) / "config"
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "config")
            copy.write_bytes(file.read_bytes())
            config = pygit2.Config(str(copy))
            for key, value in settings.items():
                config[key] = value
            disk.replace(file, copy.read_bytes())

    @property
    def branch(self) -> str:
        """The full name of the current branch, such as refs/heads/main."""
        return str(self.git.references["HEAD"].target)

    def head(self) -> pygit2.Commit | None:
        """Return the newest commit, or None before the first."""
        return None if self.git.head_is_unborn else self.git.head.peel(pygit2.Commit)

    def head_id(self) -> str:
        """Return the id of the newest commit, which is empty before the first."""
        head = self.head()
        return str(head.id) if head else ""

    def head_files(self) -> TreeReader:
        """Return a reader of the newest commit's files. Before the first commit it finds none."""
        head = self.head()
        return TreeReader(head.tree if head else None)

    def committed(self, paths: list[str]) -> dict[str, str]:
        """Return the revision of each path at HEAD."""
        at_head = self.head_files()
        return {path: at_head.revision(path) for path in paths}

    def committed_below(self, folder: str) -> Iterator[tuple[str, str]]:
        """Yield the path and revision of each file that HEAD has below `folder`."""
        for entry in self.head_files().folder(folder) or ():
            if isinstance(entry, pygit2.Tree):
                yield from self.committed_below(f"{folder}/{entry.name}")
            elif isinstance(entry, pygit2.Blob):
                yield f"{folder}/{entry.name}", str(entry.id)

    def has(self, object_id: str) -> bool:
        """Return whether the repository holds this object."""
        return object_id in self.git

    def blob(self, revision: str) -> bytes | None:
        """Return the bytes of a revision, or None for `new`."""
        return None if revision == NEW else self.git[revision].peel(pygit2.Blob).data

    def store(self, data: bytes | None) -> str:
        """Store `data`, and return its revision. That of None is `new`. See `sync_objects`."""
        return NEW if data is None else str(self.git.create_blob(data))

    def sync_objects(self) -> None:
        """Make the stored objects durable. Call it before anything on disk names them.

        libgit2 syncs each object and its folder, but not the name of a folder that is new.
        """
        disk.sync_folder(shared_folder_of(self.folder) / "objects")

    def differing(self) -> list[str]:
        """Return the paths whose bytes on disk may differ from HEAD's, leaving out what the vault ignores."""
        head = self.head()
        flags = (
            DiffOption.INCLUDE_UNTRACKED | DiffOption.RECURSE_UNTRACKED_DIRS | DiffOption.INCLUDE_UNREADABLE
        )
        with self.explained():
            if head is None:
                return sorted(self.git.status())
            deltas = head.tree.diff_to_workdir(flags).deltas
            return sorted({delta.new_file.raw_path.decode(errors="replace") for delta in deltas})

    def staged_as_deleted(self) -> list[str]:
        """Return committed files that are on disk but not in the index, as after a raced `git commit`."""
        head = self.head()
        with self.explained():
            self.git.index.read()
            deltas = list(head.tree.diff_to_index(self.git.index).deltas) if head else []
        gone = (delta.old_file.path for delta in deltas if delta.status == DeltaStatus.DELETED)
        return [path for path in gone if (self.root / path).is_file()]

    def unmerged(self) -> set[str]:
        """Return the paths that Git has left in conflict, as `git stash pop` can."""
        with self.explained():
            self.git.index.read()
            return unmerged_paths(self.git.index)


@contextmanager
def explained(root: Path) -> Iterator[None]:
    """Turn libgit2's errors into ones that name the way out."""
    try:
        yield
    except pygit2.GitError as error:
        raise failures.explain(root, str(error)) from error


def unmerged_paths(index: pygit2.Index) -> set[str]:
    """Return the paths that are in conflict in an index."""
    return {entry.path for sides in index.conflicts or () for entry in sides if entry}


def _setting(git: pygit2.Repository, key: str) -> str:
    return str(git.config[key]) if key in git.config else ""
