"""Any server with OpenAI's chat completions: llama.cpp, Ollama or a hosted one."""

import json
import os
import queue
import threading
import time
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from vault_tools.errors import VaultError
from vault_tools.models.hosts import is_loopback
from vault_tools.models.llm.backend import Prompt, Reply, failure, too_slow
from vault_tools.text.decoding import well_formed
from vault_tools.text.display import one_line
from vault_tools.vault.secrets.detection import mask_secrets

KEY_VARIABLE = "AGENT_MEMORY_LLM_KEY"
PAUSES = (0.5, 2.0)

_PASSING = (408, 429, 500, 502, 503, 504)
_REPLY_BYTES = 4 * 1024 * 1024


class ChatServer:
    def __init__(self, address: str, model: str = "") -> None:
        try:
            parts = urlsplit(address)
            plain = (
                parts.scheme in ("http", "https") and parts.port != 0 and not (parts.username or parts.query)
            )
        except ValueError:
            plain = False
        if not plain or not parts.hostname:
            raise VaultError(
                "bad_input",
                "A language model is `claude`, `codex`, `none`, or a URL with no password or query in it.",
                f"Write it as http://127.0.0.1:8080/v1#MODEL, and put any key in {KEY_VARIABLE}.",
            )
        self._api = address.rstrip("/").removesuffix("/chat/completions") + "/v1" * (parts.path in ("", "/"))
        self._model = model
        self.root = self._api.removesuffix("/v1")
        self.name = f"{self._api}#{model}" if model else self._api
        self.remote = not is_loopback(parts.hostname)

    def complete(self, prompt: Prompt) -> Reply:
        deadline, body = time.monotonic() + prompt.seconds, self._body(prompt)
        pauses = list(PAUSES)
        while True:
            try:
                return _reply(self.call(f"{self._api}/chat/completions", body, deadline - time.monotonic()))
            except TimeoutError:
                raise too_slow(self.name, prompt) from None
            except (OSError, HTTPException) as error:
                passing = not isinstance(error, HTTPError) or error.code in _PASSING
                if not passing or not pauses or time.monotonic() + pauses[0] > deadline:
                    hint = f"Check that it runs, the model's name, and the key in {KEY_VARIABLE}."
                    raise failure(self.name, f"failed: {explained(error)}", hint) from None
                time.sleep(pauses.pop(0))
            except (ValueError, LookupError, TypeError, AttributeError):
                hint = "Check that the URL is that of an OpenAI-compatible API."
                raise failure(self.name, "answered with no chat completion", hint) from None

    def call(self, url: str, body: dict[str, Any] | None, seconds: float) -> Any:
        """One request. A socket's timeout starts again with every byte, so a thread keeps the real limit."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        # A proxy would carry text meant for this machine away from it.
        opener = urllib.request.build_opener(urllib.request.ProxyHandler(None if self.remote else {}))
        outcomes, seconds = queue.SimpleQueue[Any](), max(seconds, 0.01)

        def send() -> None:
            try:
                with opener.open(request, timeout=seconds + 1) as response:
                    outcomes.put(json.loads(response.read(_REPLY_BYTES)))
            except HTTPError as error:
                with error:
                    error.msg = error.read(2_000).decode(errors="replace") or error.msg
                outcomes.put(error)
            except Exception as error:
                outcomes.put(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=seconds)
        except queue.Empty:
            raise TimeoutError("timed out") from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _body(self, prompt: Prompt) -> dict[str, Any]:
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
            shape = {"name": "answer", "strict": True, "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if prompt.slot is not None:
            body |= {"cache_prompt": True, "id_slot": prompt.slot}
        return body


def explained(error: Exception) -> str:
    """Servers quote a wrong key in their refusal."""
    said, key = str(error), os.environ.get(KEY_VARIABLE, "").strip()
    return one_line(mask_secrets(said.replace(key, "[key]") if key else said), 300)


def _reply(answer: Any) -> Reply:
    usage, timings = answer.get("usage") or {}, answer.get("timings") or {}
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", timings.get("cache_n"))
    text = answer["choices"][0]["message"]["content"]
    return Reply(well_formed(text).strip(), usage.get("prompt_tokens"), cached)
