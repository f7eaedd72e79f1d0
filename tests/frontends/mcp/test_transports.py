import json
import subprocess

import httpx2
from mcp import types

from tests.processes import MEMORY
from vault_tools.local import resident_socket
from vault_tools.vault import app_dirs

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}


def test_stdio_answers_bad_requests_and_ends_with_its_client():
    command = [*MEMORY, "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(message):
            line = message if isinstance(message, str) else json.dumps(message)
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        def call(tool, **arguments):
            params = {"name": tool, "arguments": arguments}
            return ask({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params})

        assert "instructions" in ask(INITIALIZE)["result"]
        assert ask("{not json")["error"]["code"] == types.PARSE_ERROR
        assert ask("[1]")["error"]["code"] == types.INVALID_REQUEST
        assert ask({"jsonrpc": "2.0", "id": 2, "method": "dance"})["error"]["code"] == types.METHOD_NOT_FOUND
        huge = call("search", query="x" * resident_socket.MAX_REQUEST_BYTES)
        assert huge["id"] == 7
        assert "limit" in huge["error"]["message"]
        for bad in (
            call("dance"),
            call("search"),
            call("search", query={}),
            call("search", query="x" * 20_000),
        ):
            assert bad["result"]["isError"]
        assert call("search", query="pnpm")["result"]["structuredContent"]["hits"] == []
        process.stdin.close()
        assert process.stdout.read() == ""
        assert process.wait(30) == 0


def test_http_checks_token_host_and_origin_and_keeps_serving(over_http, connect, cli):
    address, token = over_http()
    assert (app_dirs.config_home() / "mcp-token").stat().st_mode & 0o777 == 0o600
    right = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}

    def status(content=None, **headers):
        headers = right | {"Content-Type": "application/json"} | headers
        body = content or json.dumps(INITIALIZE)
        return httpx2.post(address, content=body, headers=headers, trust_env=False).status_code

    assert status(Authorization="") == 401
    assert status(Authorization="Bearer wrong") == 401
    assert status(Host="memory.example") == 421
    assert status(Origin="http://memory.example") == 403
    assert status("{not json") == 400
    assert status("x" * (resident_socket.MAX_REQUEST_BYTES + 1)) == 413
    assert status() == 200
    assert connect((address, token)).use("status")["ok"]
    port = httpx2.URL(address).port
    assert "--port" in cli("mcp", "--http", "--port", port).err
    (app_dirs.config_home() / "mcp-token").chmod(0o644)
    assert "other users" in cli("mcp", "--http", "--port", port).err
