"""What search needs from a model, whichever kind it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from vault_tools.errors import VaultError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"
Progress = Callable[[str, int, int], None]


class Embedder(Protocol):
    identity: str
    """Differs whenever the vectors would."""
    remote: bool
    """Whether text given to it leaves this machine."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit row for each text; a zero row where the model can read none of it."""

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        """One unit vector. A model that pools words weighs each by its `emphasis`."""

    def coverage(self, text: str) -> float:
        """The share of `text` that is in a script the model was trained on."""

    def knows(self, word: str) -> bool:
        """Whether the model can tell what `word` means, and does not just see its fragments."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """How well each text answers the query; higher is better."""


def silent(label: str, done: int, total: int) -> None:
    """The `Progress` of a caller that shows none."""


def unit_rows(rows: Floats) -> Floats:
    lengths = (rows * rows).sum(axis=-1, keepdims=True) ** 0.5
    scaled: Floats = (rows / lengths.clip(min=1e-12)).astype("float32")
    return scaled


def damaged(where: object, cause: object) -> VaultError:
    return VaultError(
        "damaged",
        f"The model in {where} cannot be loaded: {cause}.",
        "Run `memory model fetch` to get it again.",
    )
