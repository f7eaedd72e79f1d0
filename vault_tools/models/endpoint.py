"""An OpenAI-compatible embeddings endpoint, named as `https://host/v1#model`."""

import json
import os
import urllib.request
from collections.abc import Callable, Sequence
from http.client import HTTPException
from urllib.parse import urlsplit

import numpy as np

from vault_tools.errors import VaultError
from vault_tools.models.embedder import Floats, unit_rows
from vault_tools.models.hosts import is_loopback

KEY_VARIABLE = "AGENT_MEMORY_EMBEDDINGS_KEY"
BATCH = 64
TIMEOUT_SECONDS = 30


class EndpointEmbedder:
    def __init__(self, name: str) -> None:
        address, _, self._model = name.partition("#")
        try:
            parts = urlsplit(address)
            host = None if parts.username else parts.hostname
        except ValueError:
            host = None
        if not host or not self._model:
            raise VaultError(
                "bad_input",
                "An embeddings endpoint needs a host and a model, and no user name or password.",
                f"Write it as https://host/v1#model, and put any key in {KEY_VARIABLE}.",
            )
        self._url = address.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self.identity = name
        self.remote = not is_loopback(host)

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
        body = json.dumps({"model": self._model, "input": [text or " " for text in texts]}).encode()
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get(KEY_VARIABLE):
            request.add_unredirected_header("Authorization", f"Bearer {key.strip()}")
        # A proxy would carry text meant for this machine away from it.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler(None if self.remote else {}))
        try:
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                items = sorted(json.load(response)["data"], key=lambda item: item.get("index", 0))
            rows = np.array([item["embedding"] for item in items], np.float32)
            if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
                raise ValueError("its answer is not one vector for each text")
        except (OSError, HTTPException, ValueError, KeyError, TypeError, AttributeError) as error:
            raise VaultError(
                "model_failed",
                f"The embeddings endpoint {self._url} failed: {error}.",
                f"Check that it runs and that {KEY_VARIABLE} holds its key, or run `memory model fetch`.",
            ) from error
        return rows
