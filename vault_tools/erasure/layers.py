"""The places that keep a user's text, each with the step that erases it there. Any step may be repeated."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure import commit_messages, side_files
from vault_tools.erasure.plan import Plan
from vault_tools.errors import VaultError
from vault_tools.local import resident_socket, review_marker, stores
from vault_tools.models.llm import llama_cache
from vault_tools.text.progress import Progress
from vault_tools.vault import disk
from vault_tools.vault.git import locks, purging, references, rewriting
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.raw_files import read_file
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer


class Job(NamedTuple):
    """What each step is given. The write lock is held."""

    vault: Vault
    writer: Writer
    repository: Repository
    plan: Plan
    progress: Progress


def _erase_working_files(job: Job) -> None:
    for tree in references.work_trees(job.repository):
        for path in job.plan.paths:
            _erase_working_file(job.plan, tree.root, path)


def _erase_working_file(plan: Plan, root: Path, path: str) -> None:
    """Replace, remove or rename a file. One that has changed since the preview is left as it is."""
    file = root / path
    if any(folder.is_symlink() for folder in file.parents if root in folder.parents):
        return
    old = revision_of(read_file(file))
    new = plan.rewrite.revision(path, old)
    if new != old:
        data = plan.replacement(new)
        if data is None:
            file.unlink()
        else:
            disk.replace(file, data)
    renamed = root / plan.rewrite.path(path)
    if renamed != file and read_file(file) is not None:
        renamed.parent.mkdir(parents=True, exist_ok=True)
        file.replace(renamed)
    _remove_empty_folders(root, file.parent)


def _remove_empty_folders(root: Path, folder: Path) -> None:
    """Remove empty folders upwards, since a name may be the topic. The top ones stay: links lead to them."""
    while root not in (folder, folder.parent):
        with suppress(OSError):
            folder.rmdir()
        disk.sync_folder(folder)
        folder = folder.parent
    disk.sync_folder(folder)


def _erase_side_files(job: Job) -> None:
    side_files.erase(job.vault, job.plan.sought, set(job.plan.notes))


def _rewrite_history(job: Job) -> None:
    """Write the new commits, and then move to them all that names the old ones."""
    repository = job.repository
    plan = job.plan
    with locks.index_locked(repository, job.vault.work_folder):
        for data in plan.blobs.values():
            repository.store(data)
        progress = partial(job.progress, "Rewriting history")
        new_ids = rewriting.rewrite(repository, references.tips(repository), plan.rewrite, progress)
        remote = Remote(repository)
        if plan.ours and new_ids.keys() & set(remote.known()):
            remote.note_erasure(remote.known())
        _move_review_marker(job.vault, new_ids)
        for tree in references.work_trees(repository):
            purging.filter_index(tree, job.vault.work_folder, plan.rewrite)
        reword = partial(commit_messages.reword_reflog_line, plan.sought, plan.rewrite.messages)
        references.move(repository, new_ids, plan.references, reword)


def _move_review_marker(vault: Vault, new_ids: dict[str, str]) -> None:
    seen = review_marker.last_seen(vault)
    if seen in new_ids:
        review_marker.mark_seen(vault, new_ids[seen])


def _purge_git_packs(job: Job) -> None:
    purging.purge(job.repository)


def _clear_search_index(job: Job) -> None:
    """Remove all of the index, since segments and vectors hold deleted entries until they are merged."""
    # The resident process first finishes the command in hand, which may be a write.
    with job.writer.released():
        try:
            resident_socket.tell("restart")
        except OSError as error:
            hint = "End it with `memory serve --stop`."
            raise VaultError("no_server", f"The resident process did not restart: {error}.", hint) from error
    _remove_index(stores.SEARCH_INDEX.path(job.vault))
    for folders in job.vault.predecessors():
        _remove_index(folders.cache)


def _remove_index(index: Path) -> None:
    shutil.rmtree(index, ignore_errors=True)
    # Reads go on adding files, so the folders may stay. A file that cannot be removed is an error.
    for folder, _, names in os.walk(index):
        for name in names:
            Path(folder, name).unlink(missing_ok=True)


def _clear_llama_slots(job: Job) -> None:
    """Erase every slot. Questions and scratch notes go into them too, so none is known to be clean."""
    for slot in llama_cache.registered(job.vault):
        llama_cache.erase(job.vault, slot)


# In order, each under the name that the progress bar shows.
LAYERS: dict[str, Callable[[Job], None]] = {
    "working files": _erase_working_files,
    "notes and observations": _erase_side_files,
    "history": _rewrite_history,
    "packs": _purge_git_packs,
    "the search index and the resident process": _clear_search_index,
    "model slots": _clear_llama_slots,
}
