"""An OpenAI-compatible embeddings endpoint, named as `https://host/v1#model`."""

import time
from collections.abc import Callable, Sequence
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from vault_tools.errors import VaultError
from vault_tools.models import json_http, time_limit
from vault_tools.models.embedder import Floats, PartlyEmbedded, unit_rows

KEY_VARIABLE = "AGENT_MEMORY_EMBEDDINGS_KEY"
# How many texts go in one request until the server refuses that many, and how long it may take.
BATCH = 64
TIMEOUT_SECONDS = 30
# The least seconds to wait before each retry. A server's Retry-After may ask for more.
PAUSES = (0.25, 0.5, 1.0, 2.0)
# The most that one batch waits in all. Rate limits are commonly counted by the minute.
MOST_WAIT_SECONDS = 65

# Servers refuse a batch that is too large with any of these, and in words of their own.
_TOO_LARGE_STATUSES = (400, 413, 422)
_BUSY_STATUSES = (429, 503)
_KEY_STATUSES = (401, 403)
_FAILURES = (OSError, HTTPException, ValueError, KeyError, TypeError, AttributeError)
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
        self._batch_size = BATCH
        self.identity = name
        self.remote = not json_http.is_loopback(host)
        self._server = json_http.Server(
            remote=self.remote, key_variable=KEY_VARIABLE, most_reply_bytes=_MOST_REPLY_BYTES
        )

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one unit row for each text, halving the batches until the server takes them."""
        rows: list[Floats] = []
        while len(rows) < len(texts):
            batch = texts[len(rows) : len(rows) + self._batch_size]
            try:
                rows.extend(unit_rows(self._request_with_retries(batch)))
            except _FAILURES as error:
                if len(batch) == 1 or json_http.status_of(error) not in _TOO_LARGE_STATUSES:
                    raise self._failure(error, rows) from error
                self._batch_size = len(batch) // 2
        return np.array(rows)

    def embed_query(self, text: str, emphasis: Callable[[str], float]) -> Floats:
        vector: Floats = self.embed([text])[0]
        return vector

    def coverage(self, text: str) -> float:
        return 1.0

    def knows(self, word: str) -> bool:
        return True

    def _request_with_retries(self, texts: Sequence[str]) -> Floats:
        """Return the vectors, waiting for a busy server as long as the caller can."""
        give_up_at = time.monotonic() + min(MOST_WAIT_SECONDS, time_limit.seconds_left())
        for least_pause in PAUSES:
            try:
                return self._request(texts)
            except OSError as error:
                pause = max(least_pause, json_http.requested_wait(error))
                if json_http.status_of(error) not in _BUSY_STATUSES or time.monotonic() + pause > give_up_at:
                    raise
            time.sleep(pause)
        return self._request(texts)

    def _request(self, texts: Sequence[str]) -> Floats:
        # Servers refuse an empty text.
        body = {"model": self._model, "input": [text or " " for text in texts]}
        seconds = min(TIMEOUT_SECONDS, time_limit.seconds_left())
        return _read_vectors(json_http.request_json(self._server, self._url, body, seconds), len(texts))

    def _failure(self, error: Exception, finished: list[Floats]) -> VaultError:
        """Return the error that quotes the server, with the vectors that it gave before it failed."""
        cause = json_http.describe_failure(error, KEY_VARIABLE)
        message = f"The embeddings endpoint {self._url} failed: {cause}."
        failure = VaultError("model_failed", message, _hint(error))
        if finished:
            return PartlyEmbedded(failure, np.array(finished))
        return failure


def _hint(error: Exception) -> str:
    status = json_http.status_of(error)
    if status in _KEY_STATUSES:
        return f"Check that {KEY_VARIABLE} holds its key."
    if status in _BUSY_STATUSES or isinstance(error, TimeoutError):
        return "Try again later. The vectors made so far are kept."
    return "Check that it runs and has this model, or run `memory model fetch` for a local one."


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
