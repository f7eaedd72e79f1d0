"""The one writer: compare revisions, journal, replace the files, commit."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from vault_tools.errors import StaleError, VaultError, WriteError
from vault_tools.text.display import one_line
from vault_tools.vault import bundled_files, commit_policy, disk, journal, layout, limits, paths
from vault_tools.vault.git import committing, locks
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.git.spool import Spool
from vault_tools.vault.journal import Intent, Move
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault

LOCK_SECONDS = 60.0
ANYWHERE = ("",)

INITIAL_FILES = {
    layout.README: "README.md",
    layout.SETTINGS: "vault.yaml",
    ".gitignore": "gitignore",
    ".gitattributes": "gitattributes",
}


class SpooledBlob(NamedTuple):
    """Bytes that were admitted, and wait on disk for their write."""

    revision: str
    spool: Spool


class Change(NamedTuple):
    """Replace the file at revision `base` with `data`, or with nothing.

    `sealing` says that the old bytes live on as cipher text, so they need no commit of their own.
    `stowed` takes the place of `data` in a change from `Writer.stow`.
    """

    path: str
    base: str
    data: bytes | None
    sealing: bool = False
    stowed: SpooledBlob | None = None

    @property
    def revision(self) -> str:
        return self.stowed.revision if self.stowed else revision_of(self.data)


class Message(NamedTuple):
    subject: str
    reason: str = ""
    source: str = "manual"
    approval: str = "not needed"

    def __str__(self) -> str:
        trailers = f"Source: {one_line(self.source)}\nApproved: {self.approval}\n"
        return "\n\n".join(filter(None, (one_line(self.subject, 100), self.reason.strip(), trailers)))


class Writer:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._root = vault, vault.root
        self._held: Repository | None = None
        self._lock = FileLock(vault.work_folder / "write.lock")

    @contextmanager
    def locked(self, seconds: float = LOCK_SECONDS) -> Iterator[Repository]:
        """Keep other writers out. Creates a missing vault and finishes an interrupted write first."""
        if self._held:
            yield self._held
            return
        try:
            self._vault.prepare_work_folder()
            with self._lock.acquire(seconds):
                self._held = self._opened()
                with self._held.explained():
                    self._held.require_writable()
                    self._replay(self._held)
                    if self._held.obeys_global_ignores:
                        with locks.index_locked(self._held, self._vault.work_folder):
                            self._held.ignore_global_ignores()
                    self._furnish()
                    yield self._held
        except Timeout:
            message = f"Another command has been writing to {self._root} for over {seconds:.0f} seconds."
            raise WriteError("locked", message, "Let it finish, then try again.") from None
        except OSError as error:
            message = f"The vault at {self._root} could not be written: {error.strerror or error}."
            hint = "Check that the disk has room, and that no sandbox makes the vault or its .git read-only."
            raise WriteError("io", message, hint) from error
        finally:
            self._held = None

    @contextmanager
    def released(self) -> Iterator[None]:
        """Inside `locked`: lets others write while we wait for a process that may need the lock."""
        assert self._held
        self._lock.release()
        try:
            yield
        finally:
            self._lock.acquire(LOCK_SECONDS)
        self._replay(self._held)

    def stow(self, spool: Spool, path: str, base: str, data: bytes) -> Change:
        """A change that does not keep `data` in memory. It needs no lock, and alters nothing yet."""
        commit_policy.require_fit(path, data)
        self._vault.prepare_work_folder()
        return Change(path, base, None, stowed=SpooledBlob(spool.add(data), spool))

    def write(
        self, changes: Sequence[Change], message: Message, within: Collection[str], allow_secret: bool = False
    ) -> str:
        """Apply all of `changes` as one commit, or none. `within` lists the folders and files allowed."""
        changes = [change._replace(path=self._permitted(change.path, within)) for change in changes]
        if len({paths.folded(change.path) for change in changes}) < len(changes):
            raise VaultError(
                "bad_path", "One write names the same file twice.", "Make the changes one by one."
            )
        if not allow_secret and (secret := commit_policy.secret_in("The title or reason", str(message))):
            raise secret
        with self.locked() as repository, locks.index_locked(repository, self._vault.work_folder):
            repository.require_writable()
            committed = repository.committed([change.path for change in changes])
            # Every base is checked, but only bytes that Git does not have are kept.
            found = ((change, self._current(change)) for change in changes)
            old = {change.path: data for change, data in found if change.base != committed[change.path]}
            paths.require_new_names(self._root, [c.path for c in changes if c.base == NEW != c.revision])
            by_hand = self._admit(repository, changes, committed, old, allow_secret)
            if by_hand:
                note = Message(f"edit by hand: {', '.join(by_hand)}", approval="edited by hand")
                committed |= {path: repository.store(old[path]) for path in by_hand}
                kept = {path: committed[path] for path in by_hand}
                committing.commit(repository, self._vault.work_folder, kept, str(note))
            moves = [Move(c.path, committed[c.path], c.base, _stored(repository, c)) for c in changes]
            journal.record(self._vault.journal, Intent(moves, str(message)))
            try:
                return self._finish(repository, Intent(moves, str(message)))
            except BaseException:
                self._undo(repository, moves, old)
                raise

    def _opened(self) -> Repository:
        if self._vault.has_history:
            return Repository(self._root)
        locks.clear_stale(self._vault.git_folder)
        return Repository.create(self._root)

    def _permitted(self, path: str, within: Collection[str]) -> str:
        real = paths.real(self._root, path)
        if not any(real == place or real.startswith(place and f"{place}/") for place in within):
            hint = f"This command writes only to: {', '.join(within)}."
            raise VaultError("bad_path", f"The path {path!r} may not be written here.", hint)
        return real

    def _current(self, change: Change) -> bytes | None:
        data = paths.read(self._root, change.path)
        if (revision := revision_of(data)) != change.base:
            raise stale_error(change.path, change.base, revision)
        return data

    def _admit(
        self,
        repository: Repository,
        changes: Sequence[Change],
        committed: dict[str, str],
        old: dict[str, bytes | None],
        allow_secret: bool,
    ) -> list[str]:
        """Refuse what must not be committed. Returns the hand edits that this write would destroy."""
        by_hand = []
        arriving = {change.revision for change in changes}
        moved = {change.base for change in changes if change.revision == NEW} & set(committed.values())
        for change in changes:
            path, base, data, sealing, stowed = change
            before = repository.blob(committed[path])
            limits.require_within(path, len(data or b""), limits.file_bytes(path), "bytes")
            lives_on = sealing or (change.revision == NEW != base and base in arriving)
            lives_on = lives_on or (stowed is not None and stowed.revision == committed[path])
            if not lives_on and (altered := commit_policy.alters_decision(path, before, data)):
                raise altered
            if problem := commit_policy.objection(
                path, before, data, allow_secret or revision_of(data) in moved
            ):
                raise problem
            if base not in (NEW, committed[path], change.revision) and not sealing:
                if held := commit_policy.objection(path, before, old[path], allow_secret=False):
                    message = f"This would replace a hand edit that cannot be committed. {held.message}"
                    hint = "Mend or delete the file by hand first, or seal it with `memory restricted seal`."
                    raise VaultError("held_back", message, hint)
                by_hand.append(path)
        return by_hand

    def _finish(self, repository: Repository, intent: Intent, resumed: bool = False) -> str:
        """Safe to repeat. Bytes that are neither the old nor the new version are someone's edit, and stay."""
        waiting = (move for move in intent.moves if move.new != move.old == self._revision(move.path))
        disk.place_all(self._root, ((move.path, repository.blob(move.new)) for move in waiting))
        # A writer that was killed may have placed files without syncing their folders.
        for folder in {(self._root / move.path).parent for move in intent.moves if resumed}:
            disk.sync_folder(folder)
        now = repository.committed([move.path for move in intent.moves])
        due = {move.path: move.new for move in intent.moves if now[move.path] in (move.committed, move.new)}
        commit = committing.commit(repository, self._vault.work_folder, due, intent.message)
        self._vault.journal.unlink()
        return commit

    def _undo(self, repository: Repository, moves: list[Move], old: dict[str, bytes | None]) -> None:
        """If this fails too, the journal stays and the next command finishes the write."""
        with suppress(Exception):
            before = {move.path: move.committed for move in moves}
            if repository.committed(list(before)) == before:
                placed = (move for move in moves if move.old != move.new == self._revision(move.path))
                back = ((m.path, old[m.path] if m.path in old else repository.blob(m.old)) for m in placed)
                disk.place_all(self._root, back)
                self._vault.journal.unlink()
                committing.unstage(repository, self._vault.work_folder, moves)

    def _replay(self, repository: Repository) -> None:
        if self._vault.journal.exists() or locks.holds_our_token(repository.folder / "index.lock"):
            with locks.index_locked(repository, self._vault.work_folder):
                intent = journal.recall(self._vault.journal)
                if intent and all(move.new == NEW or repository.has(move.new) for move in intent.moves):
                    self._finish(repository, intent, resumed=True)
                self._vault.journal.unlink(missing_ok=True)

    def _furnish(self) -> None:
        if not self._vault.exists:
            missing = [path for path in INITIAL_FILES if self._revision(path) == NEW]
            files = [
                Change(path, NEW, bundled_files.template(f"vault/{INITIAL_FILES[path]}").encode())
                for path in missing
            ]
            self.write(files, Message("Start the vault"), ANYWHERE)
            self._vault.link_shortcuts()

    def _revision(self, path: str) -> str | None:
        try:
            return revision_of(paths.read(self._root, paths.real(self._root, path)))
        except VaultError:
            return None


def _stored(repository: Repository, change: Change) -> str:
    if change.stowed is None:
        return repository.store(change.data)
    change.stowed.spool.publish(repository.folder)
    return change.stowed.revision


def stale_error(path: str, base: str, revision: str) -> StaleError:
    if revision == NEW:
        return StaleError(f"{path} does not exist.", "To create it, pass `--base new`.", revision)
    problem = "already exists" if base == NEW else "has changed since that revision"
    return StaleError(f"{path} {problem}.", f"Read it again, then pass `--base {revision}`.", revision)
