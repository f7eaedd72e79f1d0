"""Works out what a merge leaves in the branch. Nothing here changes a working file."""

from dataclasses import dataclass, field

from vault_tools.exchange.sync import own_files, sealed_entries, sides
from vault_tools.exchange.sync.lineage import Lineage
from vault_tools.exchange.sync.merge_policy import Reconciler
from vault_tools.exchange.sync.sides import Files, Side
from vault_tools.vault.git import merge_commits
from vault_tools.vault.git.merge_commits import ABSENT, File
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.vault import Vault


@dataclass(frozen=True)
class Outcome:
    """How a merge changes our files. In `written` and `unwritten`, `ABSENT` stands for a removal."""

    # What changes in the branch and on disk, and what was there before.
    written: Files = field(default_factory=dict)
    replaced: Files = field(default_factory=dict)
    # What changes in the branch only.
    unwritten: Files = field(default_factory=dict)
    # By path, where the other version is.
    both_changed: dict[str, str] = field(default_factory=dict)
    # The remote's new files that are not written here.
    refused: list[str] = field(default_factory=list)


def work_out(vault: Vault, repository: Repository, base_tip: str | None, their_tip: str) -> Outcome:
    """Return the outcome of merging `their_tip` into HEAD, given their newest common commit."""
    head = repository.head_id()
    base = merge_commits.files(repository, base_tip)
    ours = merge_commits.files(repository, head)
    theirs = merge_commits.files(repository, their_tip)
    our_written = _select_written(ours)
    their_written = _select_written(theirs)
    our_side = Side(dict(our_written), Lineage(repository, head, their_tip))
    their_side = Side(dict(their_written), Lineage(repository, their_tip, head))
    files, both_changed = _merge_written(repository, _select_written(base), our_side, their_side)
    sealed_entries.seal_withheld(vault, repository, files)

    # Nothing is written as executable, so only the revisions count.
    written = {path: File(file.revision) for path, file in _differences(our_written, files).items()}
    our_own = {path: file for path, file in ours.items() if path not in our_written and path not in files}
    return Outcome(
        written=written,
        replaced={path: ours.get(path, ABSENT) for path in written},
        unwritten=_differences(our_own, own_files.merge(base, ours, theirs, files)),
        both_changed=both_changed,
        refused=[path for path in theirs if path not in their_written and theirs[path] != base.get(path)],
    )


def _merge_written(
    repository: Repository, base: Files, ours: Side, theirs: Side
) -> tuple[Files, dict[str, str]]:
    """Return the merged files, and by path where the other version is."""
    plain_edits = sealed_entries.take_plain_versions(repository, base, sealer=ours, other=theirs)
    plain_edits += sealed_entries.take_plain_versions(repository, base, sealer=theirs, other=ours)
    sides.align_moves(base, ours, theirs)
    reconciler = Reconciler(repository, base, ours.files, theirs.files)
    reconciler.reconcile()
    for edit in plain_edits:
        reconciler.both_changed[edit.path] = sealed_entries.withhold(repository, reconciler.files, edit)
    return reconciler.files, reconciler.both_changed


def _select_written(files: Files) -> Files:
    return {path: file for path, file in files.items() if own_files.is_written(path, file)}


def _differences(before: Files, after: Files) -> dict[str, File]:
    changed = (path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
    return {path: after.get(path, ABSENT) for path in sorted(changed)}
