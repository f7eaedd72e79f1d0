"""What the keyword index answers with. It is apart so that listing files does not import Whoosh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Postings(NamedTuple):
    """The passages that hold a term, in order, and how often each does."""

    passages: NDArray[np.int32]
    counts: NDArray[np.float32]
