"""The one writer: check the changes, journal them, replace the files, commit, and clear the journal.

It takes the vault's write lock first and Git's index lock second, always in that order.
The journal names the new bytes, which are in Git's object store by then. So whatever the moment of
a crash, the next command that takes the lock can finish the write.
Each step is on disk before the next begins, so the same holds for a power cut.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from vault_tools.errors import VaultError, WriteError
from vault_tools.vault import commit_policy, creation, disk, journal, paths, write_checks
from vault_tools.vault.change import Change, SpooledBlob
from vault_tools.vault.commit_message import Message
from vault_tools.vault.creation import INITIAL_FILES
from vault_tools.vault.git import committing, failures, locks
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.journal import Intent, Move
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.write_checks import ANYWHERE

if TYPE_CHECKING:
    from vault_tools.vault.git.spool import Spool

# How long a command waits for another writer, which may be a large import.
LOCK_SECONDS = 60.0


class Writer:
    """Makes every change to one vault's files and history."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._root = vault.root
        self._lock = FileLock(vault.work_folder / "write.lock")
        # Set for as long as the lock is held.
        self._repository: Repository | None = None

    @contextmanager
    def locked(self, seconds: float = LOCK_SECONDS) -> Iterator[Repository]:
        """Keep other writers out, after creating a missing vault or finishing an interrupted write.

        It may be nested.
        """
        if self._repository:
            yield self._repository
            return
        try:
            self._vault.prepare_work_folder()
            with self._lock.acquire(seconds):
                repository = creation.open_or_create_repository(self._vault)
                self._repository = repository
                with repository.explained():
                    self._make_ready(repository)
                    yield repository
        except Timeout:
            message = f"Another command has been writing to {self._root} for over {seconds:.0f} seconds."
            raise WriteError("locked", message, "Let it finish, then try again.") from None
        except OSError as error:
            if isinstance(error, PermissionError) and failures.has_other_owner(self._root):
                raise failures.other_owner_error(self._root) from error
            message = f"The vault at {self._root} could not be written: {error.strerror or error}."
            hint = "Check that the disk has room, and that no sandbox makes the vault or its .git read-only."
            raise WriteError("io", message, hint) from error
        finally:
            self._repository = None

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let others write for a while inside `locked`, to wait for a process that may need the lock."""
        assert self._repository
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire(LOCK_SECONDS)
        self._recover(self._repository)

    def spool_change(self, spool: "Spool", path: str, base: str, data: bytes) -> Change:
        """Return a change whose `data` waits in the spool, not in memory. This needs no lock."""
        commit_policy.require_fit(path, data)
        self._vault.prepare_work_folder()
        return Change(path, base, None, spooled=SpooledBlob(spool.add(data), spool))

    def write(
        self, changes: Sequence[Change], message: Message, within: Collection[str], allow_secret: bool = False
    ) -> str:
        """Apply all of `changes` as one commit, or none of them, and return the commit's id.

        `within` lists the folders and files that may be written.
        """
        changes = write_checks.with_real_paths(self._root, changes, within)
        if not allow_secret:
            write_checks.check_message(message)
        with self.locked() as repository, self._index_locked(repository):
            repository.require_writable()
            committed = repository.committed([change.path for change in changes])
            uncommitted = write_checks.check_bases(self._root, changes, committed)
            write_checks.check_new_names(self._root, changes)
            write_checks.check_contents(repository, changes, committed, uncommitted, allow_secret)
            committed |= self._commit_hand_edits(repository, changes, committed, uncommitted)

            moves = [_store(repository, change, committed[change.path]) for change in changes]
            intent = Intent(moves, str(message))
            repository.sync_objects()
            journal.record(self._vault.journal, intent)
            try:
                self._place_files(repository, moves)
                return self._commit(repository, intent)
            except BaseException:
                # If the undo fails too, the journal stays and the next command finishes the write.
                with suppress(Exception):
                    self._undo(repository, moves, uncommitted)
                raise

    def _make_ready(self, repository: Repository) -> None:
        """Bring the vault to the state that every write starts from."""
        repository.require_writable()
        self._recover(repository)
        if repository.obeys_global_ignores:
            with self._index_locked(repository):
                repository.ignore_global_ignores()
        if not self._vault.exists:
            self._write_initial_files()

    def _write_initial_files(self) -> None:
        """Start the vault. A folder of notes that is adopted keeps the files that it has."""
        missing = [path for path in INITIAL_FILES if self._revision_on_disk(path) == NEW]
        changes = [Change(path, NEW, creation.initial_content(path)) for path in missing]
        self.write(changes, Message("Start the vault"), ANYWHERE)
        self._vault.link_shortcuts()

    def _commit_hand_edits(
        self,
        repository: Repository,
        changes: Sequence[Change],
        committed: Mapping[str, str],
        uncommitted: Mapping[str, bytes | None],
    ) -> dict[str, str]:
        """Commit the hand edits that `changes` would destroy, and return their revisions."""
        revisions = {
            change.path: repository.store(uncommitted[change.path])
            for change in changes
            if write_checks.destroys_hand_edit(change, committed[change.path])
        }
        if revisions:
            message = Message(f"edit by hand: {', '.join(revisions)}", approval="edited by hand")
            committing.commit(repository, self._vault.work_folder, revisions, str(message))
        return revisions

    def _place_files(self, repository: Repository, moves: list[Move]) -> None:
        """Give its new bytes to each file that still has the old ones. This is safe to repeat.

        Bytes that are neither the old nor the new version are someone's edit, and stay.
        """
        # A generator, so that each file is looked at just before it is replaced, and one is in memory.
        files = (
            (move.path, repository.blob(move.new))
            for move in moves
            if move.new != move.old and self._revision_on_disk(move.path) == move.old
        )
        disk.place_all(self._root, files)

    def _commit(self, repository: Repository, intent: Intent) -> str:
        """Commit a journalled write, clear the journal, and return the commit's id. This is safe to repeat.

        A path that someone has committed anew since the write began keeps their version.
        """
        at_head = repository.committed([move.path for move in intent.moves])
        revisions = {
            move.path: move.new for move in intent.moves if at_head[move.path] in (move.committed, move.new)
        }
        commit = committing.commit(repository, self._vault.work_folder, revisions, intent.message)
        journal.clear(self._vault.journal)
        return commit

    def _undo(
        self, repository: Repository, moves: list[Move], uncommitted: Mapping[str, bytes | None]
    ) -> None:
        """Put back the files and the index after a write that failed before its commit."""
        before = {move.path: move.committed for move in moves}
        if repository.committed(list(before)) != before:
            # The commit was made, so all that is left for the next command is to clear the journal.
            return

        def old_bytes(move: Move) -> bytes | None:
            return uncommitted[move.path] if move.path in uncommitted else repository.blob(move.old)

        files = (
            (move.path, old_bytes(move))
            for move in moves
            if move.new != move.old and self._revision_on_disk(move.path) == move.new
        )
        disk.place_all(self._root, files)
        journal.clear(self._vault.journal)
        committing.unstage(repository, self._vault.work_folder, moves)

    def _recover(self, repository: Repository) -> None:
        """Finish the write of a command that was killed, and clear the journal and the locks that it left."""
        has_stale_lock = locks.holds_our_token(repository.folder / "index.lock")
        if not (self._vault.journal.exists() or has_stale_lock):
            return
        # Taking the index lock is what clears a stale one.
        with self._index_locked(repository):
            intent = journal.load(self._vault.journal)
            if intent and _has_new_bytes(repository, intent):
                self._place_files(repository, intent.moves)
                # The killed command may have placed files or moved the branch without syncing their folders.
                disk.sync_tree(self._root)
                self._commit(repository, intent)
            journal.clear(self._vault.journal)

    def _index_locked(self, repository: Repository) -> AbstractContextManager[None]:
        return locks.index_locked(repository, self._vault.work_folder)

    def _revision_on_disk(self, path: str) -> str | None:
        """Return the file's revision: `new` if it is missing, and None if it may not or cannot be read."""
        try:
            return revision_of(paths.read(self._root, paths.resolve(self._root, path)))
        except VaultError:
            return None


def _store(repository: Repository, change: Change, committed: str) -> Move:
    """Put a change's bytes into Git's object store, and return the journal's record of the change."""
    if change.spooled:
        change.spooled.spool.publish(repository.folder)
        revision = change.spooled.revision
    else:
        revision = repository.store(change.data)
    return Move(path=change.path, committed=committed, old=change.base, new=revision)


def _has_new_bytes(repository: Repository, intent: Intent) -> bool:
    """Return whether Git's object store still holds everything that a journalled write needs."""
    return all(move.new == NEW or repository.has(move.new) for move in intent.moves)
