"""A server on loopback that streams a reply in the form of each client's model API."""

import json
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

MESSAGES = "/v1/messages"
RESPONSES = "/v1/responses"
CHAT = "/v1/chat/completions"

JsonObject = dict[str, Any]


class Call(NamedTuple):
    """A model's call of a tool."""

    tool: str
    arguments: JsonObject
    namespace: str | None = None
    # The input of a tool that takes text in place of arguments.
    free_text: str = ""


class ModelServer(ThreadingHTTPServer):
    """Answers each request with what `reply` returns. It serves from the moment that it is made."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        # The requests that `reply` has kept.
        self.turns: list[JsonObject] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, path: str, request: JsonObject) -> Call | str:
        """Return the tool call or the text that answers a request."""
        raise NotImplementedError

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Print an error, unless a client hung up, as it does on its side requests when it exits."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        reply = self.server.reply(path, request)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        stream = _STREAMS.get(path, _stream_responses)
        for event in stream(reply, f"call_{len(self.server.turns)}", request.get("model")):
            heading = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{heading}data: {json.dumps(event)}\n\n".encode())
        if path == CHAT:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing."""


def _stream_messages(reply: Call | str, call_id: str, model: str) -> Iterator[JsonObject]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    block: JsonObject
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        stop_reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": reply}
        stop_reason = "end_turn"
    yield {"type": "message_start", "message": {**message, "model": model}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}


def _stream_responses(reply: Call | str, call_id: str, model: str) -> Iterator[JsonObject]:
    item: JsonObject
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{call_id}", "content": content}
    elif reply.free_text:
        item = {"type": "custom_tool_call", "call_id": call_id, "name": reply.tool, "input": reply.free_text}
    else:
        arguments = json.dumps(reply.arguments)
        item = {"type": "function_call", "call_id": call_id, "name": reply.tool, "arguments": arguments}
        if reply.namespace:
            item["namespace"] = reply.namespace
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id}}


def _stream_chat(reply: Call | str, call_id: str, model: str) -> Iterator[JsonObject]:
    delta: JsonObject = {"role": "assistant"}
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        finish_reason = "tool_calls"
    else:
        delta["content"] = reply
        finish_reason = "stop"
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": model}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}


_STREAMS = {MESSAGES: _stream_messages, CHAT: _stream_chat}
