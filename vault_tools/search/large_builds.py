"""Lets an index hand a large build to another process.

A build takes far more memory than answering does, and a process never gives all of it back.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from vault_tools.vault.visibility import View

# More files of one folder than this, or more passages of one segment, make a build large.
MOST_BUILT_HERE = 2_000


class BuildJob(NamedTuple):
    """What one call needs in the index: the files of some areas, and vectors for entries of some kinds."""

    view: View
    areas: Collection[str]
    embedded_kinds: Collection[str] = ()


# Leaves on disk as much of a job as it can. The index builds whatever is still missing afterwards.
BuildStrategy = Callable[[BuildJob], None]


class Handover:
    """Gives one call's job to a build strategy, once, as soon as a step of it proves large."""

    def __init__(self, strategy: BuildStrategy, job: BuildJob) -> None:
        self._strategy = strategy
        self._job = job
        self._has_run = False

    def build_if_large(self, count: int) -> bool:
        """Return whether a step of `count` files or passages is large. If so, the strategy has run."""
        if count <= MOST_BUILT_HERE:
            return False
        if not self._has_run:
            self._has_run = True
            self._strategy(self._job)
        return True
