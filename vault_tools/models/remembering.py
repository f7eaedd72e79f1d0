"""An embedder for work that asks for the same few words thousands of times."""

from collections.abc import Callable, Sequence

import numpy as np

from vault_tools.models.embedder import Embedder, Floats


class RememberingEmbedder:
    """An `Embedder` that has another embed each distinct text once. It keeps every vector while it lives."""

    def __init__(self, embedder: Embedder) -> None:
        self.identity = embedder.identity
        self.remote = embedder.remote
        self._embedder = embedder
        self._vectors: dict[str, Floats] = {}

    def embed(self, texts: Sequence[str]) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(missing, self._embedder.embed(missing), strict=True))
        return np.array([self._vectors[text] for text in texts])

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        return self._embedder.embed_query(text, emphasis)

    def coverage(self, text: str) -> float:
        return self._embedder.coverage(text)

    def knows(self, word: str) -> bool:
        return self._embedder.knows(word)
