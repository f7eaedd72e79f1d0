"""Runs `ask` and `reflect run` through the real Claude Code and Codex, against a stand-in. Linux."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from vault_tools import Memory, VaultError
from verify.harness.reports import Checks, report, summarize
from verify.integration.clients import offline, programs
from verify.integration.clients.model_server import Call, JsonObject, ModelServer

_SAID = "The tests hung because the old server held the port."
_FACT = {"kind": "fact", "title": "Port", "text": "An old server holds the port.", "quote": _SAID}
_ANSWER = {"candidates": [{"premise": "", "why": "", "key": "", "steps": [], **_FACT}]}


class _StandIn(ModelServer):
    """Says "ok", or gives a fact in the form in which the client asks for structured output."""

    def reply(self, path: str, request: JsonObject) -> Call | str:
        self.turns.append(request)
        is_offered = any(tool.get("name") == "StructuredOutput" for tool in request.get("tools", ()))
        if is_offered and "tool_result" not in json.dumps(request):
            return Call("StructuredOutput", _ANSWER)
        if (request.get("text") or {}).get("format"):
            return json.dumps(_ANSWER)
        return "ok"


def main() -> int:
    """Run the checks with each of the two clients, and return 1 if any fails."""
    parser = argparse.ArgumentParser("python3 verify backends", description=__doc__)
    offline.add_options(parser)
    options = parser.parse_args()
    if options.offline_in:
        return _run_checks(options.offline_in, options.npm)
    with tempfile.TemporaryDirectory(prefix="memory-backends-") as scratch:
        return offline.run_again("verify.integration.backends", Path(scratch), options.npm)


def _run_checks(scratch: Path, npm: Path) -> int:
    offline.enable_loopback()
    model = _StandIn()
    outcomes = []
    for program in (programs.CLAUDE, programs.CODEX):
        home = scratch / program.name
        binary = program.find_binary(npm)
        _switch_to_home(home, binary, model.url)
        subprocess.run([binary, "--version"], check=True)
        try:
            for claim, holds in _check_client(program.name, home, model):
                outcomes.append(report(claim, holds))
        except VaultError as error:
            outcomes.append(report(str(error), holds=False))
    return summarize(outcomes)


def _switch_to_home(home: Path, binary: Path, url: str) -> None:
    """Give this process a new HOME, in which one client is on PATH and talks to the stand-in."""
    temporary = home.with_name("tmp")
    temporary.mkdir(exist_ok=True)
    (home / ".codex").mkdir(parents=True)
    (home / ".codex/config.toml").write_text(programs.CODEX_CONFIG.format(url=url))
    os.environ.clear()
    os.environ.update(
        programs.environment(url),
        HOME=str(home),
        TMPDIR=str(temporary),
        SHELL="/bin/bash",
        PATH=f"{binary.parent}:/usr/bin:/bin",
        AGENT_MEMORY_MODEL="none",
    )


def _check_client(client: str, home: Path, model: _StandIn) -> Checks:
    memory = Memory(pwd=home, slug="shop")
    for level in ("personal", "internal", "restricted"):
        memory.remember(f"The walrus-{level} eats at noon.", confidentiality=level)
    memory.checkpoint(conversation="one", idempotency_key="1", turns=[{"role": "user", "text": _SAID}])
    memory.config_set("llm", client)

    model.turns.clear()
    yield "ask returns the model's answer", memory.ask("When does the walrus eat?").answer == "ok"
    sent = json.dumps(model.turns)
    yield "the pack reaches the model", "walrus-personal" in sent
    are_withheld = "walrus-internal" not in sent and "walrus-restricted" not in sent
    yield "internal and restricted entries do not", are_withheld
    yield "no shell is offered", '"Bash"' not in sent and '"exec_command"' not in sent

    candidates = memory.reflect_run("one").candidates
    yield "reflect run makes a candidate from structured output", len(candidates) == 1
    kept = [*home.glob(".claude/**/*"), *home.glob(".codex/**/*")]
    has_copy = any(b"walrus" in file.read_bytes() for file in kept if file.is_file())
    yield "the client keeps no copy", not has_copy


if __name__ == "__main__":
    sys.exit(main())
