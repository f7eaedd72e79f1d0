"""Opens a vault's repository, says whether it can be written, and reads what it has committed."""

import os
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import DeltaStatus, DiffOption, RepositoryInitFlag, RepositoryOpenFlag

from vault_tools.errors import VaultError, WriteError
from vault_tools.vault.revisions import NEW

_WINDOW_BYTES = 8 * 1024 * 1024
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_UNSUPPORTED = {
    "refstorage": ("keeps its references in a reftable", "refs migrate --ref-format=files"),
    "'link'": ("has a split index", "update-index --no-split-index"),
    "'sdir'": ("has a sparse index", "sparse-checkout disable"),
}
_DAMAGED_INDEX = ("invalid data in index", "corrupted index", "failed to read index")


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        # By default every page of a pack that was read stays mapped, and counts as this process's memory.
        pygit2.settings.mwindow_size, pygit2.settings.mwindow_mapped_limit = _WINDOW_BYTES, 8 * _WINDOW_BYTES
        with self.explained():
            self.git = pygit2.Repository(str(root), RepositoryOpenFlag.NO_SEARCH)
            if _setting(self.git, "extensions.objectformat") not in ("", "sha1"):
                raise pygit2.GitError("object format")
        self.folder: Path = Path(self.git.path)
        # pygit2's object refers to itself, and would keep packs open, erased ones too, until a collection.
        weakref.finalize(self, self.git.free).atexit = False

    @classmethod
    def create(cls, root: Path) -> "Repository":
        with explained(root):
            pygit2.init_repository(root, flags=RepositoryInitFlag.MKPATH, initial_head="main")
        return cls(root)

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.root)

    def command(self, arguments: str) -> str:
        return _command(self.root, arguments)

    def require_writable(self) -> None:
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
        return _setting(self.git, "core.excludesFile") != os.devnull

    def ignore_global_ignores(self) -> None:
        """A pattern meant for code repositories, such as `logs/`, must not hide part of the vault."""
        self.git.config["core.excludesFile"] = os.devnull

    @property
    def branch(self) -> str:
        return str(self.git.references["HEAD"].target)

    def head(self) -> pygit2.Commit | None:
        return None if self.git.head_is_unborn else self.git.head.peel(pygit2.Commit)

    def head_id(self) -> str:
        head = self.head()
        return str(head.id) if head else ""

    def committed(self, paths: list[str]) -> dict[str, str]:
        """The revision of each path at HEAD."""
        # libgit2 does not cache a large tree, and would parse it again for each of its files.
        folders = {name: self._folder(name) for name in {path.rpartition("/")[0] for path in paths}}
        split = ((path, *path.rpartition("/")) for path in paths)
        return {path: revision_in(folders[folder], name) for path, folder, _, name in split}

    def committed_below(self, folder: str) -> Iterator[tuple[str, str]]:
        """The path and revision of each file that HEAD has below `folder`."""
        for entry in self._folder(folder) or ():
            if isinstance(entry, pygit2.Tree):
                yield from self.committed_below(f"{folder}/{entry.name}")
            elif isinstance(entry, pygit2.Blob):
                yield f"{folder}/{entry.name}", str(entry.id)

    def _folder(self, path: str) -> pygit2.Tree | None:
        head = self.head()
        try:
            found = head and (head.tree[path] if path else head.tree)
        except KeyError:
            return None
        return found if isinstance(found, pygit2.Tree) else None

    def has(self, object_id: str) -> bool:
        return object_id in self.git

    def blob(self, revision: str) -> bytes | None:
        return None if revision == NEW else self.git[revision].peel(pygit2.Blob).data

    def store(self, data: bytes | None) -> str:
        pygit2.settings.enable_fsync_gitdir(True)
        return NEW if data is None else str(self.git.create_blob(data))

    def differing(self) -> list[str]:
        """The paths whose bytes on disk may differ from HEAD's, leaving out what the vault ignores."""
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
        """Committed files that are on disk but not in the index, as a raced `git commit` leaves them."""
        head = self.head()
        with self.explained():
            self.git.index.read()
            deltas = list(head.tree.diff_to_index(self.git.index).deltas) if head else []
        gone = (delta.old_file.path for delta in deltas if delta.status == DeltaStatus.DELETED)
        return [path for path in gone if (self.root / path).is_file()]


@contextmanager
def explained(root: Path) -> Iterator[None]:
    """Turns libgit2's errors into ones that name the way out."""
    try:
        yield
    except pygit2.GitError as error:
        raise _explain(root, str(error)) from error


def _explain(root: Path, said: str) -> VaultError:
    if "object format" in said or "objectformat" in said:
        return WriteError(
            "git_failed",
            f"The repository at {root} uses SHA-256, which is not supported.",
            "Copy its files, without .git, to a new folder and use that as the vault.",
        )
    for sign, (problem, fix) in _UNSUPPORTED.items():
        if sign in said.lower():
            message = f"The repository at {root} {problem}, which is not supported."
            return WriteError("git_failed", message, f"Run `{_command(root, fix)}`.")
    if any(sign in said.lower() for sign in _DAMAGED_INDEX):
        hint = f"Delete {root / '.git' / 'index'}, which holds only what was staged, and try again."
        return WriteError("git_failed", f"Git's index in {root} is damaged: {said}.", hint)
    hint = f"Check that the disk has room and is writable, then run `{_command(root, 'fsck')}`."
    return WriteError("git_failed", f"Git failed in {root}: {said}.", hint)


def _command(root: Path, arguments: str) -> str:
    import shlex

    return f"git -C {shlex.quote(str(root))} {arguments}"


def revision_in(tree: pygit2.Tree | None, path: str) -> str:
    try:
        return NEW if tree is None else str(tree[path].id)
    except KeyError:
        return NEW


def _setting(git: pygit2.Repository, key: str) -> str:
    return str(git.config[key]) if key in git.config else ""
