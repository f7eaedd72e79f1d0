"""Carries MCP over standard input and output, or over HTTP on loopback."""

import hmac
import json
import os
import re
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import redirect_stdout
from typing import Any, cast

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
from vault_tools.local.resident_socket import MOST_BYTES
from vault_tools.vault import app_dirs, private_files

LOOPBACK = "127.0.0.1"

Refuse = Callable[[int, str, types.RequestId | None], Awaitable[None]]


def over_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async def refuse(code: int, message: str, request: types.RequestId | None) -> None:
            error = types.ErrorData(code=code, message=message)
            await outgoing.send(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error)))

        # The SDK only iterates over what it takes for a file.
        async with stdio_server(cast(Any, _requests(refuse))) as (incoming, outgoing):
            # A stray print would otherwise wait in its buffer until the SDK gives the descriptor back.
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def over_http(server: Server[Any], port: int) -> None:
    token = _Token()
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise VaultError("io", f"Port {port} cannot be used: {error}.", "Pick another with --port.") from None
    hosts = [f"{name}:{port}" for name in (LOOPBACK, "localhost")]
    app = server.streamable_http_app(
        max_request_body_size=MOST_BYTES,
        transport_security=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        ),
        auth=AuthSettings.model_validate({"issuer_url": f"http://{hosts[0]}", "resource_server_url": None}),
        token_verifier=token,
    )
    print(
        f"Listening on http://{hosts[0]}/mcp. The bearer token is in {token.file}",
        file=sys.stderr,
        flush=True,
    )
    settings = uvicorn.Config(app, log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2)
    uvicorn.Server(settings).run([listener])


async def _requests(refuse: Refuse) -> AsyncIterator[str]:
    """The SDK would read a line of any length, and drop one that is no message without a word."""

    async def piece() -> bytes:
        return await anyio.to_thread.run_sync(stream.readline, MOST_BYTES, abandon_on_cancel=True)

    # A reader of its own: one still blocked on `sys.stdin` would abort the interpreter as it exits.
    stream = os.fdopen(os.dup(0), "rb")
    while line := await piece():
        if len(line) == MOST_BYTES and not line.endswith(b"\n"):
            end = line[-200:]
            while not end.endswith(b"\n") and (more := await piece()):
                end = (end + more)[-200:]
            found = re.search(rb'"id"\s*:\s*(0|[1-9]\d{0,14}|"[\w-]*")', line[:200] + end)
            message = f"The request is over the limit of {MOST_BYTES:,} bytes."
            await refuse(types.INVALID_REQUEST, message, json.loads(found[1]) if found else None)
        elif text := line.decode(errors="replace").strip():
            try:
                parsed = json.loads(text)
            except (ValueError, RecursionError) as error:
                await refuse(types.PARSE_ERROR, f"The request is not JSON: {error}.", None)
                continue
            if isinstance(parsed, dict) and parsed.keys() & {"method", "result", "error"}:
                yield text
            else:
                await refuse(types.INVALID_REQUEST, "A request is one JSON object with a method.", None)


class _Token:
    def __init__(self) -> None:
        self.file = app_dirs.config_home() / "mcp-token"
        with private_files.locked(self.file.with_suffix(".lock")):
            if not self.file.exists():
                private_files.write_private(self.file, secrets.token_urlsafe(32).encode() + b"\n")
        self._secret = self.file.read_bytes().strip()
        is_open = sys.platform != "win32" and self.file.stat().st_mode & 0o077
        if is_open or len(self._secret) < 16:
            problem = "can be read by other users" if is_open else "is too short to be a token"
            raise VaultError("bad_settings", f"{self.file} {problem}.", "Delete it, and a new one is made.")

    async def verify_token(self, token: str) -> AccessToken | None:
        is_right = hmac.compare_digest(token.encode(errors="replace"), self._secret)
        return AccessToken(token=token, client_id="local", scopes=[]) if is_right else None
