"""How long the caller on this thread can wait for a model's server. A hook must answer in seconds."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Limit(threading.local):
    deadline = math.inf


_limit = _Limit()


@contextmanager
def limit_to(seconds: float) -> Iterator[None]:
    """Make requests and waits inside the block end within `seconds` from now."""
    earlier = _limit.deadline
    _limit.deadline = min(earlier, time.monotonic() + seconds)
    try:
        yield
    finally:
        _limit.deadline = earlier


def seconds_left() -> float:
    """Return the time until the limit, which is infinite where none is set."""
    return _limit.deadline - time.monotonic()
