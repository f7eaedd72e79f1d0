"""The trace of an erasure that has begun and not ended, which every read has to honour."""

import json
import os
from typing import NamedTuple

_PLAN = os.path.join(".git", "agent-memory", "erasure.jsonl")


class PendingErasure(NamedTuple):
    """An unfinished erasure, and the paths of its targets."""

    id: str
    paths: frozenset[str]

    @property
    def notice(self) -> str:
        """The warning that says how to finish it."""
        return (
            f"An erasure is unfinished, and its targets are hidden. Run `memory forget --resume {self.id}`."
        )


def plan_file(root: str | os.PathLike[str]) -> str:
    """Return where the plan is saved. Its first line has the id and the paths, so a read needs no more."""
    return os.path.join(root, _PLAN)


def find(root: str | os.PathLike[str]) -> PendingErasure | None:
    """Return the vault's unfinished erasure, or None."""
    try:
        with open(plan_file(root), "rb") as stream:
            erasure_id, paths = json.loads(stream.readline())
    except (FileNotFoundError, NotADirectoryError):
        return None
    return PendingErasure(id=erasure_id, paths=frozenset(paths))


def withheld_paths(root: str | os.PathLike[str]) -> frozenset[str]:
    """Return the paths that an unfinished erasure hides."""
    erasure = find(root)
    return erasure.paths if erasure else frozenset()
