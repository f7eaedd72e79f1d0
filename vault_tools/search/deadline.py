"""A limit on how long one call may spend building the index."""

import math
import time
from typing import NamedTuple


class Deadline(NamedTuple):
    """When to stop building and answer from what there is. What was built is kept for the next call."""

    moment: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        """Return the deadline that is `seconds` from now."""
        return cls(time.monotonic() + seconds)

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self.moment

    def part(self, share: float) -> "Deadline":
        """Return the deadline of a step that may take this share of the time that is left."""
        return Deadline.after(share * (self.moment - time.monotonic()))


NEVER = Deadline(math.inf)
