"""An OpenAI-compatible embeddings endpoint, named as `https://host/v1#model`."""

from collections.abc import Callable, Sequence
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from vault_tools.errors import VaultError
from vault_tools.models import json_http
from vault_tools.models.embedder import Floats, unit_rows

KEY_VARIABLE = "AGENT_MEMORY_EMBEDDINGS_KEY"
# How many texts go in one request, and how long it may take.
BATCH = 64
TIMEOUT_SECONDS = 30
# A batch of the widest vectors, printed with indentation, takes about 10 MB.
_MOST_REPLY_BYTES = 64 << 20


class EndpointEmbedder:
    """An `Embedder` behind a URL. Its vocabulary is unknown, so it is taken to read everything."""

    def __init__(self, name: str) -> None:
        address, _, self._model = name.partition("#")
        host = _host(address)
        if not host or not self._model:
            raise VaultError(
                "bad_input",
                "An embeddings endpoint needs a host and a model, and no user name or password.",
                f"Write it as https://host/v1#model, and put any key in {KEY_VARIABLE}.",
            )
        self._url = address.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self.identity = name
        self.remote = not json_http.is_loopback(host)
        self._server = json_http.Server(
            remote=self.remote, key_variable=KEY_VARIABLE, most_reply_bytes=_MOST_REPLY_BYTES
        )

    def embed(self, texts: Sequence[str]) -> Floats:
        batches = [self._request(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        return unit_rows(np.concatenate(batches))

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        vector: Floats = self.embed([text])[0]
        return vector

    def coverage(self, text: str) -> float:
        return 1.0

    def knows(self, word: str) -> bool:
        return True

    def _request(self, texts: Sequence[str]) -> Floats:
        # Servers refuse an empty text.
        body = {"model": self._model, "input": [text or " " for text in texts]}
        try:
            reply = json_http.request_json(self._server, self._url, body, TIMEOUT_SECONDS)
            return _read_vectors(reply, len(texts))
        except (OSError, HTTPException, ValueError, KeyError, TypeError, AttributeError) as error:
            cause = json_http.describe_failure(error, KEY_VARIABLE)
            raise VaultError(
                "model_failed",
                f"The embeddings endpoint {self._url} failed: {cause}.",
                f"Check that it runs and that {KEY_VARIABLE} holds its key, or run `memory model fetch`.",
            ) from error


def _host(address: str) -> str | None:
    """Return the address's host. None if it is malformed or holds a user name."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return None
    return None if parts.username else parts.hostname


def _read_vectors(reply: Any, count: int) -> Floats:
    items = sorted(reply["data"], key=lambda item: item.get("index", 0))
    rows = np.array([item["embedding"] for item in items], np.float32)
    if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
        raise ValueError("its answer is not one vector for each text")
    return rows
