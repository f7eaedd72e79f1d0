"""The checks that a write must pass before anything is changed: its paths, its bases and its content."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from vault_tools.errors import VaultError
from vault_tools.vault import commit_policy, limits, paths
from vault_tools.vault.change import Change, stale_error
from vault_tools.vault.commit_message import Message
from vault_tools.vault.git.repository import Repository
from vault_tools.vault.revisions import NEW, revision_of

# As the `within` of a write, allows every path in the vault.
ANYWHERE = ("",)


def with_real_paths(root: Path, changes: Sequence[Change], within: Collection[str]) -> list[Change]:
    """Return the changes with links resolved. Refuse a path that is outside `within`, or named twice."""
    resolved = [change._replace(path=paths.resolve_within(root, change.path, within)) for change in changes]
    if len({paths.folded(change.path) for change in resolved}) < len(resolved):
        raise VaultError("bad_path", "One write names the same file twice.", "Make the changes one by one.")
    return resolved


def check_message(message: Message) -> None:
    """Refuse a commit message that seems to hold a secret."""
    # The reason is also searched as it was typed, since an escape written out could hide a token's start.
    _refuse(commit_policy.find_secret("The title, first line or reason", f"{message}\n{message.reason}"))


def check_bases(
    root: Path, changes: Sequence[Change], committed: Mapping[str, str]
) -> dict[str, bytes | None]:
    """Refuse a change whose file is not at its base. Return the bytes of the files that differ from HEAD.

    The other files' bytes are not kept, since Git has them and a write can be large.
    """
    uncommitted = {}
    for change in changes:
        data = paths.read(root, change.path)
        revision = revision_of(data)
        if revision != change.base:
            raise stale_error(change.path, change.base, revision)
        if revision != committed[change.path]:
            uncommitted[change.path] = data
    return uncommitted


def check_new_names(root: Path, changes: Sequence[Change]) -> None:
    """Refuse a new file whose name some file system could not hold, or could not tell from another."""
    created = [change.path for change in changes if change.base == NEW and change.revision != NEW]
    paths.require_new_names(root, created)


def check_contents(
    repository: Repository,
    changes: Sequence[Change],
    committed: Mapping[str, str],
    uncommitted: Mapping[str, bytes | None],
    allow_secret: bool,
) -> None:
    """Refuse what must not enter the history, be it new content or a hand edit that would be replaced."""
    written = {change.revision for change in changes}
    removed = {change.base for change in changes if change.revision == NEW}
    # Bytes that only move were judged when they were first committed.
    already_judged = removed & set(committed.values())
    for change in changes:
        path = change.path
        at_head = repository.blob(committed[path])
        limits.require_within(path, len(change.data or b""), limits.file_bytes(path), "bytes")
        if not _keeps_old_bytes(change, committed[path], written):
            _refuse(commit_policy.find_altered_decision(path, at_head, change.data))
        may_hold_secret = allow_secret or revision_of(change.data) in already_judged
        _refuse(commit_policy.objection(path, at_head, change.data, may_hold_secret))
        if destroys_hand_edit(change, committed[path]):
            _check_hand_edit(path, at_head, uncommitted[path])


def destroys_hand_edit(change: Change, committed: str) -> bool:
    """Return whether a change would replace bytes that exist nowhere else."""
    return change.base not in (NEW, committed, change.revision) and not change.sealing


def _keeps_old_bytes(change: Change, committed: str, written: Collection[str]) -> bool:
    """Return whether the file's bytes live on: sealed, at another path of this write, or unchanged."""
    is_moved = change.revision == NEW and change.base != NEW and change.base in written
    is_unchanged = change.spooled is not None and change.spooled.revision == committed
    return change.sealing or is_moved or is_unchanged


def _check_hand_edit(path: str, at_head: bytes | None, edited: bytes | None) -> None:
    """Refuse to replace a hand edit that could not be committed first."""
    objection = commit_policy.objection(path, at_head, edited, allow_secret=False)
    if objection:
        message = f"This would replace a hand edit that cannot be committed. {objection.message}"
        hint = "Mend or delete the file by hand first, or seal it with `memory restricted seal`."
        raise VaultError("held_back", message, hint)


def _refuse(objection: VaultError | None) -> None:
    if objection:
        raise objection
