"""Brings a fetched commit into the branch and the working files.

Files come first and the branch last. Killed in between, the next command commits the files from the journal,
and the next sync finds that they agree with the remote.
"""

import os
from collections.abc import Collection

from vault_tools.errors import VaultError
from vault_tools.exchange.sync.merge_policy import Reconciled, Reconciler, is_allowed
from vault_tools.vault import disk, journal
from vault_tools.vault.git import committing, locks, merge_commits
from vault_tools.vault.git.merge_commits import ABSENT, File
from vault_tools.vault.git.objects import Objects
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.raw_files import read_file
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault

_EXECUTE_BITS = 0o111
_READ_AND_WRITE_BITS = 0o666


def merge(vault: Vault, repository: Repository, their_tip: str) -> Reconciled:
    """Merge a fetched commit, and return what changed here. The caller holds the write lock."""
    with locks.index_locked(repository, vault.work_folder):
        head = repository.head_id()
        base = merge_commits.merge_base(repository, head, their_tip)
        if base == their_tip:
            return Reconciled(revisions={}, both_changed={}, refused=[])
        ours = merge_commits.files(repository, head)
        theirs = merge_commits.files(repository, their_tip)
        result = Reconciler(repository, merge_commits.files(repository, base), ours, theirs).reconcile()
        moves = _moves_on_disk(result, ours)
        leaving = {move.path for move in moves if move.new == NEW}
        for move in sorted(moves):
            _require_nothing_in_the_way(vault, move, leaving)
        is_just_started = base is None and len(Objects(repository).history([head])) == 1
        merged = merge_commits.join(repository, their_tip, result.revisions, base == head or is_just_started)

        repository.sync_objects()
        journal.record(vault.journal, journal.Intent(moves, "sync: finish an interrupted merge\n\n"))
        _write_files(vault, repository, moves)
        staged = {move.path: move.new for move in moves} | result.revisions
        committing.stage(repository, vault.work_folder, staged)
        merge_commits.advance(repository, merged)
        journal.clear(vault.journal)
    return result


def _moves_on_disk(result: Reconciled, ours: dict[str, File]) -> list[journal.Move]:
    """Return the changes to the working files, in the order in which they are safe to make."""
    moves = []
    for path, new in result.revisions.items():
        # A link or an editor's folder that was committed here leaves Git, and stays on this disk.
        if new == NEW and not is_allowed(path, ours[path]):
            continue
        old = ours.get(path, ABSENT).revision
        moves.append(journal.Move(path=path, committed=old, old=old, new=new))
    # Our side of a dispute is on disk in its new place before theirs takes the old one. Removals come next.
    set_aside = set(result.both_changed.values())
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


def _require_nothing_in_the_way(vault: Vault, move: journal.Move, leaving: Collection[str]) -> None:
    """Refuse the merge if it would write through a link, or over something that is not committed."""
    path = move.path
    file = vault.root / path
    folders = [folder for folder in file.parents if vault.root in folder.parents]
    is_behind_link = os.path.realpath(file) != os.path.join(os.path.realpath(vault.root), *path.split("/"))
    is_below_file = any(
        folder.is_file() and folder.relative_to(vault.root).as_posix() not in leaving for folder in folders
    )
    is_folder = file.is_dir() and not any(gone.startswith(f"{path}/") for gone in leaving)
    if (
        is_behind_link
        or is_below_file
        or is_folder
        or revision_of(read_file(file)) not in (move.old, move.new)
    ):
        message = (
            f"The remote has changed {path}, and here it is a link or has an edit that is not committed."
        )
        hint = (
            "Nothing was merged. `memory commit` says why it is held back; mend or move it, then sync again."
        )
        raise VaultError("held_back", message, hint)
