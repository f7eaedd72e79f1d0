"""Measures the time that some work takes, on the clock and on the processor."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple


class Spent(NamedTuple):
    """The seconds that some work took. Processor time is the steadier of the two on a busy machine."""

    clock: float
    processor: float


def children_seconds() -> float:
    """Return the processor time of the child processes that have ended."""
    # Windows has no such module, and can still use the rest of this one.
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def total_seconds() -> float:
    """Return the processor time of this process and its ended children, in whole clock ticks."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def measure(work: Callable[[], object], processor_seconds: Callable[[], float] = children_seconds) -> Spent:
    """Do the work, and return its time. By default only the processes that it starts count as its own."""
    clock = time.perf_counter()
    processor = processor_seconds()
    work()
    return Spent(clock=time.perf_counter() - clock, processor=processor_seconds() - processor)
