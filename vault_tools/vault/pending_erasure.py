"""The trace of an erasure that has begun and not ended, which every read has to honour."""

import json
import os
from typing import NamedTuple

_PLAN = os.path.join(".git", "agent-memory", "erasure.jsonl")


class PendingErasure(NamedTuple):
    id: str
    paths: frozenset[str]

    @property
    def notice(self) -> str:
        return (
            f"An erasure is unfinished, and its targets are hidden. Run `memory forget --resume {self.id}`."
        )


def plan_file(root: str | os.PathLike[str]) -> str:
    """Its first line holds the id and the paths, so that a read need not load the rest."""
    return os.path.join(root, _PLAN)


def find(root: str | os.PathLike[str]) -> PendingErasure | None:
    try:
        with open(plan_file(root), "rb") as stream:
            its_id, paths = json.loads(stream.readline())
    except (FileNotFoundError, NotADirectoryError):
        return None
    return PendingErasure(its_id, frozenset(paths))


def withheld(root: str | os.PathLike[str]) -> frozenset[str]:
    return found.paths if (found := find(root)) else frozenset()
