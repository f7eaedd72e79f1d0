"""Fixtures for the tests of learning: a scripted chat server, the clock, and accepting the inbox."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class StandIn(BaseHTTPRequestHandler):
    """A chat server. A scripted reply is a text, a whole choice, a status code, or None for silence."""

    def do_GET(self):
        self.reply(200 if self.server.slots else 404, {"total_slots": self.server.slots})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        scripted = self.server.script.pop(0) if self.server.script else "ok"
        if scripted is None:
            self.server.stopping.wait()
        elif isinstance(scripted, int):
            self.reply(scripted, {"error": f"refused {self.headers['Authorization']}"})
        elif isinstance(scripted, dict):
            self.reply(200, {"choices": [scripted]})
        else:
            self.reply(200, {"choices": [{"message": {"content": scripted}}]})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def llm(monkeypatch):
    """The configured chat server. It answers from its `script`, and keeps the `requests` that it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        server.script = []
        server.slots = 0
        server.stopping = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AGENT_MEMORY_LLM", f"http://127.0.0.1:{server.server_port}/v1#small")
        monkeypatch.setattr("vault_tools.models.llm.chat_server.PAUSES", (0, 0))
        yield server
        server.stopping.set()
        server.shutdown()


@pytest.fixture
def days_pass(monkeypatch):
    def move(days):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + days * 86_400)

    return move


@pytest.fixture
def accept_all(memory):
    return lambda: memory.review_accept([candidate.id for candidate in memory.inbox().candidates])
