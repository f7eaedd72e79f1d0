"""A model server on loopback that makes the tool calls it is told to, and keeps what it was sent."""

import json
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    namespace: str | None = None
    # The input of a tool that takes text in place of arguments.
    free_text: str = ""


class StandIn(ThreadingHTTPServer):
    """Each turn of the conversation takes the next of `calls`; with none left the model says "ok"."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls: list[Call] = []
        self.turns: list[Any] = []
        self.path = ""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client hangs up on its side requests when it exits."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def heard(self, turn: int = -1) -> str:
        """Return all the text of a turn, which repeats the earlier ones. Empty if there was no such turn."""
        try:
            return "\n".join(_strings(self.turns[turn]))
        except IndexError:
            return ""

    def follows_call(self, call: int, text: str) -> bool:
        """Return whether `text` came with the result of the call at that position, and not just before."""
        return self.heard(call + 1).count(text) > self.heard(call).count(text)


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path, call = self.path.partition("?")[0], None
        # Clients also ask for titles and the like, and those requests must not use up the script.
        if path == self.server.path and (path == "/v1/responses" or len(body.get("tools", ())) > 2):
            self.server.turns.append(body)
            call = self.server.calls.pop(0) if self.server.calls else None
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in DIALECTS.get(path, _responses)(
            call, f"call_{len(self.server.turns)}", body.get("model")
        ):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if path == "/v1/chat/completions":
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth printing."""


def _messages(call: Call | None, name: str, model: str) -> Iterator[dict[str, Any]]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    block: dict[str, Any] = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "ok"}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    yield {"type": "message_start", "message": {**message, "model": model}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "tool_use" if call else "end_turn"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _responses(call: Call | None, name: str, model: str) -> Iterator[dict[str, Any]]:
    content = [{"type": "output_text", "text": "ok"}]
    item: dict[str, Any] = {"type": "message", "role": "assistant", "id": f"msg_{name}", "content": content}
    if call and call.free_text:
        item = {"type": "custom_tool_call", "call_id": name, "name": call.tool, "input": call.free_text}
    elif call:
        item = {
            "type": "function_call",
            "call_id": name,
            "name": call.tool,
            "arguments": json.dumps(call.arguments),
        }
        item |= {"namespace": call.namespace} if call.namespace else {}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def _chat(call: Call | None, name: str, model: str) -> Iterator[dict[str, Any]]:
    delta: dict[str, Any] = {"role": "assistant", "content": "ok"}
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}],
        }
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": model}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]}


DIALECTS = {"/v1/messages": _messages, "/v1/chat/completions": _chat}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
