"""Any server with OpenAI's chat completions: llama.cpp, Ollama or a hosted one."""

import math
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from vault_tools.errors import VaultError
from vault_tools.models import json_http
from vault_tools.models.llm.backend import Prompt, Reply, model_failed, model_too_slow
from vault_tools.text.decoding import well_formed

KEY_VARIABLE = "AGENT_MEMORY_LLM_KEY"
# The least seconds to wait before each retry. A server's Retry-After may ask for more.
PAUSES = (0.5, 2.0)

# A timeout, a rate limit, or a server that is failing or still loading its model.
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_MOST_REPLY_BYTES = 4 << 20


class ChatServer:
    """A `Backend` behind a URL. `root` is the server's address without the API's `/v1`."""

    def __init__(self, address: str, model: str = "") -> None:
        host = _host(address)
        if not host:
            raise VaultError(
                "bad_input",
                "A language model is `claude`, `codex`, `none`, or a URL with no password or query in it.",
                f"Write it as http://127.0.0.1:8080/v1#MODEL, and put any key in {KEY_VARIABLE}.",
            )
        self._api = address.rstrip("/").removesuffix("/chat/completions")
        if urlsplit(address).path in ("", "/"):
            self._api += "/v1"
        self._model = model
        self.root = self._api.removesuffix("/v1")
        self.name = f"{self._api}#{model}" if model else self._api
        self.remote = not json_http.is_loopback(host)
        self._server = json_http.Server(
            remote=self.remote, key_variable=KEY_VARIABLE, most_reply_bytes=_MOST_REPLY_BYTES
        )

    def complete(self, prompt: Prompt) -> Reply:
        """Return the model's answer, trying again after a failure that may pass."""
        deadline = time.monotonic() + prompt.seconds
        url = f"{self._api}/chat/completions"
        body = self._request_body(prompt)
        pauses = iter(PAUSES)
        while True:
            try:
                answer = self.call(url, body, deadline - time.monotonic())
                if _ended_before_answering(answer):
                    raise self._out_of_tokens(body.get("max_tokens"))
                return _read_reply(answer)
            except TimeoutError:
                raise model_too_slow(self.name, prompt) from None
            except (OSError, HTTPException) as error:
                pause = max(next(pauses, math.inf), json_http.requested_wait(error))
                if not _is_temporary(error) or time.monotonic() + pause > deadline:
                    cause = json_http.describe_failure(error, KEY_VARIABLE)
                    hint = f"Check that it runs, the model's name, and the key in {KEY_VARIABLE}."
                    raise model_failed(self.name, f"failed: {cause}", hint) from None
                time.sleep(pause)
            except (ValueError, LookupError, TypeError, AttributeError):
                hint = "Check that the URL is that of an OpenAI-compatible API."
                raise model_failed(self.name, "answered with no chat completion", hint) from None

    def call(self, url: str, body: dict[str, Any] | None, seconds: float) -> Any:
        """Make one request to this server, and return its JSON."""
        return json_http.request_json(self._server, url, body, seconds)

    def _out_of_tokens(self, max_tokens: int | None) -> VaultError:
        """Return the error for a reply that reached its cap: ours if we sent one, or else the server's."""
        hint = "A thinking model can spend them all on thought. Turn that off, or choose another model."
        if max_tokens is None:
            return model_failed(self.name, "reached its server's cap on tokens before it answered", hint)
        problem = f"reached the cap of {max_tokens} tokens before it answered"
        return model_failed(self.name, problem, f"{hint} `memory ask --max-tokens N` sets a question's cap.")

    def _request_body(self, prompt: Prompt) -> dict[str, Any]:
        body: dict[str, Any] = {
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ]
        }
        if self._model:
            body["model"] = self._model
        # Hosted models disagree on these two names, and have sound defaults. A local one may never stop.
        if not self.remote or prompt.slot is not None:
            body |= {"temperature": 0, "max_tokens": prompt.max_tokens}
        if prompt.schema:
            schema = {"name": "answer", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if prompt.slot is not None:
            body |= {"cache_prompt": True, "id_slot": prompt.slot}
        return body


def _host(address: str) -> str | None:
    """Return the host of an HTTP URL. None if it is malformed, or has a part that may hold a secret."""
    try:
        parts = urlsplit(address)
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or port == 0 or parts.username or parts.query:
        return None
    return parts.hostname


def _is_temporary(error: Exception) -> bool:
    return not isinstance(error, HTTPError) or error.code in _TEMPORARY_STATUSES


def _ended_before_answering(answer: Any) -> bool:
    choice = answer["choices"][0]
    text = choice["message"].get("content") or ""
    return choice.get("finish_reason") == "length" and not text.strip()


def _read_reply(answer: Any) -> Reply:
    usage = answer.get("usage") or {}
    # OpenAI counts cached tokens in the details, and llama.cpp in its timings.
    details = usage.get("prompt_tokens_details") or {}
    timings = answer.get("timings") or {}
    return Reply(
        text=well_formed(answer["choices"][0]["message"]["content"]).strip(),
        prompt_tokens=usage.get("prompt_tokens"),
        cached_tokens=details.get("cached_tokens", timings.get("cache_n")),
    )
