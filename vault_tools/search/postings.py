"""What the keyword index answers with, in a module that can be imported without Whoosh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Postings(NamedTuple):
    """The passages that hold a term, in order, and how often each does."""

    passages: NDArray[np.int32]
    counts: NDArray[np.float32]
