"""The three sets of files that a merge compares, with each moved file put under one path in all three."""

from typing import NamedTuple

from vault_tools.exchange.sync.lineage import Lineage
from vault_tools.vault.git.merge_commits import File
from vault_tools.vault.secrets.sealing import has_sealed_name

Files = dict[str, File]


class Side(NamedTuple):
    """One side's files, and how they got to their paths. Preparing a merge changes `files`."""

    files: Files
    lineage: Lineage


def align_moves(base: Files, ours: Side, theirs: Side) -> None:
    """Give a file that either side has moved the same path everywhere. If both did, the remote's path wins.

    A move then meets an edit or a removal as one file, and brings no old version back.
    """
    moved = {move.old.path for side in (ours, theirs) for move in side.lineage.moves}
    original = dict(base)
    for path in sorted(moved & original.keys()):
        our_path = _find_successor(original, path, ours)
        their_path = _find_successor(original, path, theirs)
        destination = our_path if their_path in (None, path) else their_path
        if destination is None or destination == path:
            continue
        places = [(base, path), (ours.files, our_path), (theirs.files, their_path)]
        if any(destination in files and place != destination for files, place in places):
            _drop_if_only_moved(base[path], ours, our_path, theirs, their_path)
            continue
        for files, place in places:
            if place:
                files[destination] = files.pop(place)


def _find_successor(base: Files, path: str, side: Side) -> str | None:
    """Return where a side has the file that the base has at `path`, or None if it has removed it."""
    old = side.lineage.version(path, base[path].revision)
    found = [
        side.lineage.version(later, side.files[later].revision)
        for later in side.lineage.later_paths(path)
        if later in side.files and (later == path or later not in base)
        # A sealed file is a new one, and its plain form has gone.
        if has_sealed_name(later) == has_sealed_name(path)
    ]
    # A path may have been used again, by another entry.
    same = [new for new in found if new.revision == old.revision or (old.id and new.id == old.id)]
    possible = [new for new in found if new.path == path or None in (old.id, new.id)]
    return next((new.path for new in same + possible), None)


def _drop_if_only_moved(
    old: File, ours: Side, our_path: str | None, theirs: Side, their_path: str | None
) -> None:
    """Remove a file that one side has removed and the other has moved, unchanged, to a path in use."""
    for side, path, other_path in ((ours, our_path, their_path), (theirs, their_path, our_path)):
        if path and not other_path and side.files[path].revision == old.revision:
            del side.files[path]
