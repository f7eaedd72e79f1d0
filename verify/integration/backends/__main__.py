"""Run `ask` and `reflect run` through the real Claude Code and Codex, against a stand-in. Linux."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from vault_tools import Memory, VaultError
from verify.integration.clients import programs, standin

SAID = "The tests hung because the old server held the port."
FOUND = {"kind": "fact", "title": "Port", "text": "An old server holds the port.", "quote": SAID}
ANSWER = {"candidates": [{"premise": "", "why": "", "key": "", "steps": [], **FOUND}]}

heard: list[str] = []


class Model(BaseHTTPRequestHandler):
    """Says "ok", or gives ANSWER in the form in which the client asks for structured output."""

    def do_POST(self) -> None:
        heard.append(self.rfile.read(int(self.headers["content-length"])).decode())
        body, path = json.loads(heard[-1]), self.path.partition("?")[0]
        is_offered = any(tool.get("name") == "StructuredOutput" for tool in body.get("tools", ()))
        call = (
            standin.Call("StructuredOutput", ANSWER)
            if is_offered and "tool_result" not in heard[-1]
            else None
        )
        text = json.dumps(ANSWER) if (body.get("text") or {}).get("format") else "ok"
        dialect = standin.DIALECTS.get(path, standin._responses)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in dialect(call, "call", body.get("model")):
            data = json.dumps(event).replace('"ok"', json.dumps(text))
            self.wfile.write(f"event: {event['type']}\ndata: {data}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth printing."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="verify backends", description=__doc__)
    parser.add_argument("--npm", type=Path, metavar="FOLDER", help="keep the clients here between runs")
    parser.add_argument("--offline-in", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.offline_in:
        return drive(options.offline_in, options.npm)
    with tempfile.TemporaryDirectory(prefix="memory-backends-") as scratch:
        programs.fetch(npm := (options.npm or Path(scratch, "npm")).resolve())
        isolated = ["unshare", "--net", *["--map-root-user"] * bool(os.getuid())]
        again = [
            sys.executable,
            "-m",
            "verify.integration.backends",
            "--npm",
            str(npm),
            "--offline-in",
            scratch,
        ]
        return subprocess.run([*isolated, *again]).returncode


def drive(scratch: Path, npm: Path) -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server, outcomes = ThreadingHTTPServer(("127.0.0.1", 0), Model), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    for program in programs.PROGRAMS[:2]:
        home, temporary, binary = scratch / program.name, scratch / "tmp", min(npm.glob(program.binary))
        for folder in (home / ".codex", temporary):
            folder.mkdir(parents=True, exist_ok=True)
        (home / ".codex/config.toml").write_text(programs.CODEX_CONFIG.format(url=url))
        os.environ.clear()
        os.environ.update(programs.environment(url), HOME=str(home), TMPDIR=str(temporary), SHELL="/bin/bash")
        os.environ.update(PATH=f"{binary.parent}:/usr/bin:/bin", AGENT_MEMORY_MODEL="none")
        subprocess.run([binary, "--version"], check=True)
        try:
            for claim, holds in checks(Memory(pwd=home, slug="shop"), program.name, home):
                print("ok  " if holds else "FAIL", claim, flush=True)
                outcomes.append(holds)
        except VaultError as error:
            print("FAIL", error)
            outcomes.append(False)
    print(f"{sum(outcomes)} of {len(outcomes)} checks passed.")
    return int(not all(outcomes))


def checks(memory: Memory, client: str, home: Path) -> Iterator[tuple[str, bool]]:
    for level in ("personal", "internal", "restricted"):
        memory.remember(f"The walrus-{level} eats at noon.", confidentiality=level)
    memory.checkpoint(conversation="one", idempotency_key="1", turns=[{"role": "user", "text": SAID}])
    memory.config_set("llm", client)
    heard.clear()
    yield "ask returns the model's answer", memory.ask("When does the walrus eat?").answer == "ok"
    sent = "".join(heard)
    yield "the pack reaches the model", "walrus-personal" in sent
    yield (
        "internal and restricted entries do not",
        "walrus-internal" not in sent and "walrus-restricted" not in sent,
    )
    yield "no shell is offered", '"Bash"' not in sent and '"exec_command"' not in sent
    yield (
        "reflect run makes a candidate from structured output",
        len(memory.reflect_run("one").candidates) == 1,
    )
    kept = (file for folder in (".claude", ".codex") for file in (home / folder).rglob("*") if file.is_file())
    yield "the client keeps no copy", not any(b"walrus" in file.read_bytes() for file in kept)


if __name__ == "__main__":
    sys.exit(main())
