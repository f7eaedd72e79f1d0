"""The places that keep a user's text, each with the step that erases it there. Any step may be repeated."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_tools.erasure import commit_messages, side_files
from vault_tools.erasure.inventory import Progress, read_file
from vault_tools.erasure.plan import Plan
from vault_tools.local import resident_socket
from vault_tools.models.llm import llama_cache
from vault_tools.vault import disk, private_files
from vault_tools.vault.git import locks, purging, references, rewriting
from vault_tools.vault.git.remote import Remote
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import revision_of
from vault_tools.vault.vault import Vault
from vault_tools.vault.writer import Writer


class Job(NamedTuple):
    vault: Vault
    writer: Writer
    repository: Repository
    plan: Plan
    progress: Progress


def _working_files(job: Job) -> None:
    """A file that has changed since it was shown is left for the final search to report."""
    plan, change = job.plan, job.plan.rewrite
    for root, _ in references.work_trees(job.repository):
        for path in plan.paths:
            file, moved = root / path, root / change.path(path)
            if any(folder.is_symlink() for folder in file.parents if root in folder.parents):
                continue
            old = revision_of(read_file(file))
            if (new := change.revision(path, old)) != old:
                data = plan.replacement(new)
                file.unlink() if data is None else disk.replace(file, data)
            if moved != file and read_file(file) is not None:
                moved.parent.mkdir(parents=True, exist_ok=True)
                file.replace(moved)
            _prune(root, file.parent)


def _prune(root: Path, folder: Path) -> None:
    """An empty folder's name may be the topic. The top ones stay, since links lead to them."""
    while folder != root and folder.parent != root:
        with suppress(OSError):
            folder.rmdir()
        disk.sync_folder(folder)
        folder = folder.parent
    disk.sync_folder(folder)


def _notes(job: Job) -> None:
    side_files.erase(job.vault, job.plan.sought, set(job.plan.notes))


def _history(job: Job) -> None:
    vault, _, repository, plan, progress = job
    with locks.index_locked(repository, vault.work_folder):
        for data in plan.blobs.values():
            repository.store(data)
        report = partial(progress, "Rewriting history")
        images = rewriting.rewrite(repository, references.tips(repository), plan.rewrite, report)
        remote, seen = Remote(repository), vault.state / "reviewed.json"
        if plan.ours and images.keys() & set(remote.known()):
            remote.note_erasure(remote.known())
        if image := images.get(private_files.read_json(seen).get("commit", "")):
            with private_files.editing_json(seen) as marker:
                marker["commit"] = image
        for tree in references.work_trees(repository):
            purging.filter_index(tree, vault.work_folder, plan.rewrite)
        reword = partial(commit_messages.for_reflog, plan.sought, plan.rewrite.messages)
        references.move(repository, images, plan.references, reword)


def _packs(job: Job) -> None:
    purging.purge(job.repository)


def _index(job: Job) -> None:
    """Segments and vectors hold deleted entries until they are merged, so all of them go."""
    # The resident process first finishes the command in hand, which may be a write.
    with job.writer.released():
        resident_socket.tell("restart")
    shutil.rmtree(job.vault.cache, ignore_errors=True)
    # Reads go on adding files, so the folders may stay. A file that cannot be removed is an error.
    for folder, _, names in os.walk(job.vault.cache):
        for name in names:
            Path(folder, name).unlink(missing_ok=True)


def _slots(job: Job) -> None:
    """Questions and scratch notes go into slots too, so no list of entries says which of them is clean."""
    for slot in llama_cache.registered(job.vault):
        llama_cache.erase(job.vault, slot)


LAYERS: dict[str, Callable[[Job], None]] = {
    "working files": _working_files,
    "notes and observations": _notes,
    "history": _history,
    "packs": _packs,
    "the search index and the resident process": _index,
    "model slots": _slots,
}
