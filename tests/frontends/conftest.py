"""Real servers in their own processes, the SDK's real MCP client, JSON tasks, and a team's lesson."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager
from os import environ

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.processes import MEMORY
from vault_tools.vault import app_dirs


@pytest.fixture
def task(cli):
    """Runs `memory task` on this type and input. Other keywords become fields of the task."""

    def run(kind, given, scoped=False, **fields):
        return cli("task", "--task-json", json.dumps({"type": kind, "input": given, **fields}), scoped=scoped)

    return run


@pytest.fixture
def team_lesson(shop, git):
    """The path of a lesson on the default branch of `shop`, which nobody has trusted yet."""
    path = ".agents/lessons/lock-files.md"
    (shop / path).parent.mkdir(parents=True)
    (shop / path).write_text(
        "---\nwhen: run:npm install\ncheck: file:package.json\n---\n# Lock files\n\n"
        "## Premise\nThe repository pins pnpm.\n\n## Guidance\nAsk the narwhal.\n\n## Why\nCI failed.\n"
    )
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Add a lesson")
    return path


@pytest.fixture
def start():
    """Starts `memory ...`, and returns once it has said that it listens."""
    started = []

    def run(*arguments):
        process = subprocess.Popen([*MEMORY, *map(str, arguments)], stderr=subprocess.PIPE, text=True)
        started.append(process)
        line = process.stderr.readline()
        assert "Listening" in line, line + process.stderr.read()
        return process

    yield run
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def resident(start, monkeypatch):
    """A resident process, without which commands now fail."""
    if sys.platform == "win32":
        pytest.skip("needs Unix sockets")
    process = start("serve")
    monkeypatch.setenv("AGENT_MEMORY_REQUIRE_SERVER", "1")
    return process


@pytest.fixture
def over_http(start):
    """Starts an MCP server on a free port, and returns its address and token."""

    def run(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        start("mcp", "--http", "--port", port, *arguments)
        token = (app_dirs.config_home() / "mcp-token").read_text().strip()
        return f"http://127.0.0.1:{port}/mcp", token

    return run


class BlockingClient:
    """The SDK's asynchronous client, for a test that is not asynchronous."""

    def __init__(self, portal, client):
        self._portal = portal
        self._client = client

    def __getattr__(self, name):
        return lambda *arguments, **keywords: self._portal.call(
            lambda: getattr(self._client, name)(*arguments, **keywords)
        )

    def use(self, tool, **arguments):
        return self.call_tool(tool, arguments).structured_content


@pytest.fixture
def connect(over_http):
    """The SDK's client, made blocking, on a server object, an (address, token), or `memory mcp` arguments."""

    @asynccontextmanager
    async def opened(target, options):
        if isinstance(target, tuple):
            address, token = target
            headers = {"Authorization": f"Bearer {token}"}
            async with (
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(address, http_client=http), **options) as client,
            ):
                yield client
            return
        if isinstance(target, list):
            program, *arguments = [*MEMORY, "mcp", *map(str, target)]
            target = StdioServerParameters(command=program, args=arguments, env=dict(environ))
        async with Client(target, **options) as client:
            yield client

    with start_blocking_portal() as portal, ExitStack() as stack:

        def open_client(target, **options):
            client = stack.enter_context(portal.wrap_async_context_manager(opened(target, options)))
            return BlockingClient(portal, client)

        yield open_client
