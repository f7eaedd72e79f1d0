"""Brings a fetched commit into the branch and the working files.

Files come first and the branch last. Killed in between, the next command commits the files from the journal,
and the next sync finds that they agree with the remote.
"""

import os
from collections.abc import Collection

from vault_tools.errors import VaultError
from vault_tools.exchange.sync.outcome import Outcome, work_out
from vault_tools.exchange.sync.own_files import folders_above
from vault_tools.vault import disk, journal
from vault_tools.vault.git import committing, left_out, locks, merge_commits
from vault_tools.vault.git.merge_commits import ABSENT
from vault_tools.vault.git.objects import Objects
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.raw_files import read_file
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault

_EXECUTE_BITS = 0o111
_READ_AND_WRITE_BITS = 0o666


def merge(vault: Vault, repository: Repository, their_tip: str) -> Outcome:
    """Merge a fetched commit, and return what changed here. The caller holds the write lock."""
    with locks.index_locked(repository, vault.work_folder):
        head = repository.head_id()
        base = merge_commits.merge_base(repository, head, their_tip)
        if base == their_tip:
            return Outcome()
        outcome = work_out(vault, repository, base, their_tip)
        moves = _moves_on_disk(outcome)
        leaving = {move.path for move in moves if move.new == NEW}
        for move in sorted(moves):
            if _is_obstructed(vault, move, leaving):
                raise _obstructed_error(move.path)
        is_just_started = base is None and len(Objects(repository).history([head])) == 1
        changes = outcome.written | outcome.unwritten
        merged = merge_commits.join(repository, their_tip, changes, base == head or is_just_started)

        repository.sync_objects()
        journal.record(vault.journal, journal.Intent(moves, "sync: finish an interrupted merge\n\n"))
        _write_files(vault, repository, moves)
        untracked = {path: NEW for path, file in outcome.unwritten.items() if file == ABSENT}
        committing.stage(repository, vault.work_folder, untracked | {move.path: move.new for move in moves})
        unwritten = {path: file for path, file in outcome.unwritten.items() if file != ABSENT}
        left_out.stage(repository, vault.work_folder, unwritten)
        merge_commits.advance(repository, merged)
        journal.clear(vault.journal)
    return outcome


def _moves_on_disk(outcome: Outcome) -> list[journal.Move]:
    """Return the changes to the working files, in the order in which they are safe to make."""
    moves = []
    for path, file in outcome.written.items():
        committed = outcome.replaced[path]
        # A link of the branch is not on this disk, unless it is in the way.
        old = committed.revision if committed.is_regular else NEW
        moves.append(journal.Move(path=path, committed=committed.revision, old=old, new=file.revision))
    # Our side of a dispute is on disk in its new place before theirs takes the old one. Removals come next.
    set_aside = set(outcome.both_changed.values())
    return sorted(moves, key=lambda move: (move.path not in set_aside, move.new != NEW))


def _write_files(vault: Vault, repository: Repository, moves: list[journal.Move]) -> None:
    """Replace and remove the working files. Nothing that arrives is left executable."""
    disk.place_all(vault.root, ((move.path, repository.blob(move.new)) for move in moves))
    for move in moves:
        if move.new != NEW:
            file = vault.root / move.path
            mode = file.stat().st_mode
            if mode & _EXECUTE_BITS:
                file.chmod(mode & _READ_AND_WRITE_BITS)


def _is_obstructed(vault: Vault, move: journal.Move, leaving: Collection[str]) -> bool:
    """Return whether a move would write through a link, or over something that is not committed."""
    path = move.path
    file = vault.root / path
    if os.path.realpath(file) != os.path.join(os.path.realpath(vault.root), *path.split("/")):
        return True
    if any((vault.root / folder).is_file() and folder not in leaving for folder in folders_above(path)):
        return True
    if file.is_dir() and not any(gone.startswith(f"{path}/") for gone in leaving):
        return True
    return revision_of(read_file(file)) not in (move.old, move.new)


def _obstructed_error(path: str) -> VaultError:
    message = f"The remote has changed {path}, and here it is a link or has an edit that is not committed."
    hint = "Nothing was merged. `memory commit` says why it is held back; mend or move it, then sync again."
    return VaultError("held_back", message, hint)
