"""Starts a llama-server on loopback, and stops it again."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vault_tools.models.llm.chat_server import ChatServer

START_SECONDS = 120
REPLY_SECONDS = 900


@contextmanager
def running(program: str, model: Path, folder: Path) -> Iterator[ChatServer]:
    """Yield a server once it answers. Its log and its saved slots go into `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --cache-ram 0 --threads 1"
    command = [program, "--model", str(model), "--slot-save-path", str(folder), *options.split()]
    server = ChatServer(f"http://127.0.0.1:{port}/v1")
    log = folder / "server.log"
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_up(server):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"llama-server did not start:\n{log.read_text()[-2_000:]}")
                time.sleep(0.2)
            yield server
        finally:
            process.kill()


def _is_up(server: ChatServer) -> bool:
    with suppress(OSError):
        return bool(server.call(f"{server.root}/health", None, 5))
    return False
