"""Carries MCP over standard input and output, or over HTTP on loopback."""

import hmac
import json
import os
import re
import secrets
import socket
import stat
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import redirect_stdout
from typing import Any, BinaryIO, cast

import anyio
import uvicorn
from mcp import types
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.message import SessionMessage

from vault_tools.errors import VaultError
from vault_tools.local.resident_socket import MAX_REQUEST_BYTES
from vault_tools.vault import app_dirs, private_files

LOOPBACK = "127.0.0.1"

# Sends the client an error: its code, its message, and the request's id if that is known.
Refuse = Callable[[int, str, types.RequestId | None], Awaitable[None]]

# A client writes a request's id before or after its parameters, so within this much of either end.
_EDGE_BYTES = 200
_REQUEST_ID = re.compile(rb'"id"\s*:\s*(0|[1-9]\d{0,14}|"[\w-]*")')
_MESSAGE_KEYS = {"method", "result", "error"}

_SHUTDOWN_SECONDS = 2
_TOKEN_BYTES = 32
# A person may put in a token of their own, but not one that is easy to guess.
_MIN_TOKEN_CHARS = 16


def serve_stdio(server: Server[Any]) -> None:
    """Serve until standard input ends."""

    async def serve() -> None:
        async def refuse(code: int, message: str, request: types.RequestId | None) -> None:
            error = types.ErrorData(code=code, message=message)
            await outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error)))

        # The SDK only iterates over what it takes for a file.
        async with stdio_server(cast(Any, _read_messages(refuse))) as (incoming, outgoing):
            # A stray print would otherwise wait in its buffer until the SDK gives the descriptor back.
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def serve_http(server: Server[Any], port: int) -> None:
    """Serve on loopback until the process is ended, to clients that have the token."""
    token = _Token()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise VaultError("io", f"Port {port} cannot be used: {error}.", "Pick another with --port.") from None

    url = f"http://{LOOPBACK}:{port}"
    hosts = [f"{LOOPBACK}:{port}", f"localhost:{port}"]
    origins = [f"http://{host}" for host in hosts]
    app = server.streamable_http_app(
        max_request_body_size=MAX_REQUEST_BYTES,
        transport_security=TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins),
        auth=AuthSettings.model_validate({"issuer_url": url, "resource_server_url": None}),
        token_verifier=token,
    )
    print(f"Listening on {url}/mcp. The bearer token is in {token.file}", file=sys.stderr, flush=True)
    settings = uvicorn.Config(
        app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
    )
    uvicorn.Server(settings).run([listener])


async def _read_messages(refuse: Refuse) -> AsyncIterator[str]:
    """Yield each line of standard input that is a message, and refuse the others.

    The SDK would read a line of any length, and drop one that is no message without a word.
    """
    # A reader of its own: one still blocked on `sys.stdin` would abort the interpreter as it exits.
    stream = os.fdopen(os.dup(0), "rb")
    while line := await _read_line(stream):
        if len(line) == MAX_REQUEST_BYTES and not line.endswith(b"\n"):
            request_id = await _skip_long_line(stream, line)
            message = f"The request is over the limit of {MAX_REQUEST_BYTES:,} bytes."
            await refuse(types.INVALID_REQUEST, message, request_id)
            continue
        text = line.decode(errors="replace").strip()
        if not text:
            continue
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError) as error:
            await refuse(types.PARSE_ERROR, f"The request is not JSON: {error}.", None)
            continue
        if isinstance(parsed, dict) and parsed.keys() & _MESSAGE_KEYS:
            yield text
        else:
            await refuse(types.INVALID_REQUEST, "A request is one JSON object with a method.", None)


async def _read_line(stream: BinaryIO) -> bytes:
    """Return the next line, or as much of it as a request may hold."""
    return await anyio.to_thread.run_sync(stream.readline, MAX_REQUEST_BYTES, abandon_on_cancel=True)


async def _skip_long_line(stream: BinaryIO, start: bytes) -> types.RequestId | None:
    """Read to the end of the line that began with `start`, and return its request's id if that shows."""
    tail = start[-_EDGE_BYTES:]
    while not tail.endswith(b"\n"):
        more = await _read_line(stream)
        if not more:
            break
        tail = (tail + more)[-_EDGE_BYTES:]
    found = _REQUEST_ID.search(start[:_EDGE_BYTES] + tail)
    return json.loads(found[1]) if found else None


class _Token:
    """The bearer token, made on first use and kept in a private file."""

    def __init__(self) -> None:
        self.file = app_dirs.config_home() / "mcp-token"
        with private_files.locked(self.file.with_suffix(".lock")):
            if not self.file.exists():
                private_files.write_private(self.file, secrets.token_urlsafe(_TOKEN_BYTES).encode() + b"\n")
        self._secret = self.file.read_bytes().strip()

        hint = "Delete it, and a new one is made."
        if sys.platform != "win32" and self.file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise VaultError("bad_settings", f"{self.file} can be read by other users.", hint)
        if len(self._secret) < _MIN_TOKEN_CHARS:
            raise VaultError("bad_settings", f"{self.file} is too short to be a token.", hint)

    async def verify_token(self, token: str) -> AccessToken | None:
        """Return the client's access if it sent the right token."""
        if not hmac.compare_digest(token.encode(errors="replace"), self._secret):
            return None
        return AccessToken(token=token, client_id="local", scopes=[])
