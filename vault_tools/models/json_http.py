"""Talks JSON over HTTP to a model's server, within a time limit and without showing its key."""

import ipaddress
import json
import os
import queue
import threading
import time
import urllib.request
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.error import HTTPError

# How much of a refusal's body is read, and how much of a failure is quoted in a message.
_REFUSAL_BYTES = 2_000
_QUOTED_CHARS = 300
# A caller whose time is up still makes one attempt.
_SHORTEST_SECONDS = 0.01
# The socket outlasts the caller's limit by this much, so that a slow server always shows as a TimeoutError.
_SOCKET_GRACE_SECONDS = 1


class Server(NamedTuple):
    """How to talk to one server."""

    # Whether it is off this machine.
    remote: bool
    # The environment variable that holds its key, if it needs one.
    key_variable: str
    # A longer reply is cut off, and so does not parse.
    most_reply_bytes: int


def request_json(server: Server, url: str, body: dict[str, Any] | None, seconds: float) -> Any:
    """POST `body`, or GET if it is None, and return the parsed reply.

    Raises TimeoutError after `seconds` in all, else OSError, HTTPException or ValueError.
    """
    seconds = max(seconds, _SHORTEST_SECONDS)
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    if key := _key(server.key_variable):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    outcomes = queue.SimpleQueue[Any]()

    def send() -> None:
        try:
            outcomes.put(_send(server, request, seconds + _SOCKET_GRACE_SECONDS))
        except Exception as error:
            outcomes.put(error)

    # A socket's timeout starts again with every byte, so a thread keeps the real limit.
    threading.Thread(target=send, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=seconds)
    except queue.Empty:
        raise TimeoutError("timed out") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def describe_failure(error: Exception, key_variable: str) -> str:
    """Return the error as one line with no secret in it. Servers quote a wrong key in their refusal."""
    from vault_tools.text.display import one_line
    from vault_tools.vault.secrets.detection import mask_secrets

    text = str(error)
    if key := _key(key_variable):
        text = text.replace(key, "[key]")
    return one_line(mask_secrets(text), _QUOTED_CHARS)


def status_of(error: Exception) -> int | None:
    """Return the HTTP status of a refusal. None if the server did not answer."""
    return error.code if isinstance(error, HTTPError) else None


def requested_wait(error: Exception) -> float:
    """Return the seconds that a refusal's Retry-After asks for, as a number or a date. 0 without one."""
    if not isinstance(error, HTTPError):
        return 0
    value = error.headers.get("Retry-After", "")
    try:
        if date := parsedate_tz(value):
            return max(0, mktime_tz(date) - time.time())
        return max(0, float(value))
    except ValueError:
        return 0


def is_loopback(host: str) -> bool:
    """Return whether text that is sent to `host` stays on this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _send(server: Server, request: urllib.request.Request, timeout: float) -> Any:
    # A proxy would carry text meant for this machine away from it. None means those of the environment.
    proxies: dict[str, str] | None = None if server.remote else {}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
    try:
        with opener.open(request, timeout=timeout) as response:
            return json.loads(response.read(server.most_reply_bytes))
    except HTTPError as error:
        # The body says why; the status line seldom does.
        with error:
            error.msg = error.read(_REFUSAL_BYTES).decode(errors="replace") or error.msg
        raise


def _key(variable: str) -> str:
    return os.environ.get(variable, "").strip()
