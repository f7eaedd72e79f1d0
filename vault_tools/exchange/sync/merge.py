"""Brings a fetched commit into the branch and the working files.

Files come first and the branch last. Killed in between, the next command commits the files from the journal,
and the next sync finds that they agree with the remote.
"""

import os

from vault_tools.erasure.inventory import read_file
from vault_tools.errors import VaultError
from vault_tools.exchange.sync.merge_policy import Reconciled, Reconciler, is_welcome
from vault_tools.vault import disk, journal
from vault_tools.vault.git import committing, locks, merge_commits
from vault_tools.vault.git.objects import Objects
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.vault import Vault


def merge(vault: Vault, repository: Repository, theirs: str) -> Reconciled:
    """The caller holds the write lock."""
    with locks.index_locked(repository, vault.work_folder):
        head = repository.head_id()
        if (base := merge_commits.merge_base(repository, head, theirs)) == theirs:
            return Reconciled({}, {}, [])
        ours, arriving = merge_commits.files(repository, head), merge_commits.files(repository, theirs)
        result = Reconciler(repository, merge_commits.files(repository, base), ours).with_(arriving)
        # A link or an editor's folder that was committed here leaves Git, and stays on this disk.
        due = {p: r for p, r in result.revisions.items() if r != NEW or is_welcome(p, ours[p])}
        leaving = {path for path, revision in due.items() if revision == NEW}
        for path, revision in due.items():
            _require_clear(vault, path, {ours.get(path, merge_commits.ABSENT).revision, revision}, leaving)
        is_just_started = base is None and len(Objects(repository).history([head])) == 1
        merged = merge_commits.join(repository, theirs, result.revisions, base == head or is_just_started)
        # Our side of a dispute is on disk in its new place before theirs takes the old one.
        order = sorted(due, key=lambda path: (path not in result.kept.values(), path not in leaving))
        old = {path: ours.get(path, merge_commits.ABSENT).revision for path in order}
        moves = [journal.Move(path, old[path], old[path], due[path]) for path in order]
        journal.record(vault.journal, journal.Intent(moves, "sync: finish an interrupted merge\n\n"))
        disk.place_all(vault.root, ((path, repository.blob(due[path])) for path in order))
        for path in due.keys() - leaving:
            if (mode := (vault.root / path).stat().st_mode) & 0o111:
                (vault.root / path).chmod(mode & 0o666)
        committing.stage(
            repository, vault.work_folder, {path: due[path] for path in order} | result.revisions
        )
        merge_commits.advance(repository, merged)
        vault.journal.unlink()
    return result


def _require_clear(vault: Vault, path: str, expected: set[str], leaving: set[str]) -> None:
    file, top = vault.root / path, os.path.realpath(vault.root)
    above = [
        folder.relative_to(vault.root).as_posix() for folder in file.parents if vault.root in folder.parents
    ]
    is_led_away = os.path.realpath(file) != os.path.join(top, *path.split("/"))
    is_blocked = any((vault.root / folder).is_file() and folder not in leaving for folder in above)
    is_folder = file.is_dir() and not any(gone.startswith(f"{path}/") for gone in leaving)
    if is_led_away or is_blocked or is_folder or revision_of(read_file(file)) not in expected:
        message = (
            f"The remote has changed {path}, and here it is a link or has an edit that is not committed."
        )
        hint = (
            "Nothing was merged. `memory commit` says why it is held back; mend or move it, then sync again."
        )
        raise VaultError("held_back", message, hint)
