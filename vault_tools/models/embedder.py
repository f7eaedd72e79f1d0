"""What search needs from a model, whichever kind it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from vault_tools.errors import VaultError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"

# Keeps a row of zeros from being divided by zero.
_SHORTEST_LENGTH = 1e-12


class Embedder(Protocol):
    """A model that turns text into vectors."""

    # Differs whenever the vectors would.
    identity: str
    # Whether text given to it leaves this machine.
    remote: bool

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one unit row for each text; a zero row where the model can read none of it."""

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        """Return one unit vector. A model that pools words weighs each by its `emphasis`."""

    def coverage(self, text: str) -> float:
        """Return the share of `text` that is in a script the model was trained on."""

    def knows(self, word: str) -> bool:
        """Return whether the model can tell what `word` means, and does not just see its fragments."""


class PartlyEmbedded(VaultError):
    """A model failed partway. `rows` are the vectors of the texts before that, which are worth keeping."""

    def __init__(self, error: VaultError, rows: Floats) -> None:
        super().__init__(error.code, error.message, error.hint)
        self.rows = rows


class Reranker(Protocol):
    """A model that reads a query and a text together."""

    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """Return how well each text answers the query; higher is better."""


def silent(label: str, done: int, total: int) -> None:
    """Do nothing. This is the `Progress` of a caller that shows none."""


def unit_rows(rows: Floats) -> Floats:
    """Return the rows scaled to a length of 1. A row of zeros stays as it is."""
    lengths = (rows * rows).sum(axis=-1, keepdims=True) ** 0.5
    scaled: Floats = (rows / lengths.clip(min=_SHORTEST_LENGTH)).astype("float32")
    return scaled


def damaged_model(where: object, cause: object) -> VaultError:
    """Return the error for a model whose files cannot be loaded."""
    return VaultError(
        "damaged",
        f"The model in {where} cannot be loaded: {cause}.",
        "Run `memory model fetch` to get it again.",
    )
