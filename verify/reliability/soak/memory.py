"""Measures the memory of a process, and judges whether it grew during a run."""

import statistics
from pathlib import Path
from typing import NamedTuple

MOST_GROWTH = 0.15


class Growth(NamedTuple):
    """A process's median megabytes in the second and in the last tenth of a run."""

    early: float
    late: float

    @property
    def share(self) -> float:
        return self.late / self.early - 1

    @property
    def is_leak(self) -> bool:
        return self.share > MOST_GROWTH


def megabytes(pid: int) -> float:
    """Return the resident memory of a process, which is 0 while it restarts."""
    status = Path(f"/proc/{pid}/status").read_text()
    kibibytes = status.partition("VmRSS:")[2].split() or ["0"]
    return int(kibibytes[0]) * 1024 / 1e6


def growth_of(samples: list[float]) -> Growth:
    """Return the growth in a process's samples, which are in the order of time."""
    tenth = len(samples) // 10
    return Growth(statistics.median(samples[tenth : 2 * tenth]), statistics.median(samples[-tenth:]))
