"""A temporary HOME that stands for one computer, and the ways of running `memory` on it."""

import io
import json
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from vault_tools.frontends.cli import command_line, entry_point
from vault_tools.frontends.resident.client import REQUIRE
from vault_tools.models.store import ModelStore

MEMORY = (sys.executable, "-P", "-m", "vault_tools")

_NOT_INHERITED = ("XDG_", "GIT_", "AGENT_MEMORY_", "CLAUDE", "CODEX_", "GROK_", "PYTHONDONTWRITE")

Answer = dict[str, Any]


class Failure(Exception):
    """The product broke a promise."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def described(error: Exception) -> str:
    return str(error) if isinstance(error, Failure) else "".join(traceback.format_exception(error))


def code_of(answer: Answer) -> str | None:
    return None if answer["ok"] else str(answer["error"]["code"])


class Machine(NamedTuple):
    home: Path
    model: str

    @property
    def vault(self) -> Path:
        return self.home / ".agents" / "memory"

    @property
    def environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        return kept | {"HOME": str(self.home), "AGENT_MEMORY_MODEL": self.model}

    def scope(self, slug: str) -> list[str]:
        (self.home / slug).mkdir(parents=True, exist_ok=True)
        return ["--pwd", str(self.home / slug), "--slug", slug]

    def call(self, *words: str, served: bool = False) -> Answer:
        """Runs a command line in this process; with `served`, only by handing it to the resident one."""
        environment = self.environment | {REQUIRE: str(int(served))}
        with (
            patch.dict(os.environ, environment, clear=True),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            (entry_point.main if served else command_line.run)([*words, "--json"])
        return _answer(words, out.getvalue(), err.getvalue())

    def spawn(self, *words: str) -> Answer:
        """Runs a command in a process of its own."""
        done = subprocess.run(
            [*MEMORY, *words, "--json"], env=self.environment, capture_output=True, text=True
        )
        return _answer(words, done.stdout, done.stderr)

    def must(self, *words: str) -> Answer:
        answer = self.call(*words)
        require(answer["ok"], f"`{' '.join(words)[:200]}` failed: {answer}")
        return answer

    def sync(self, *words: str) -> Answer:
        """Agrees to whatever the sync asks for."""
        for _ in range(3):
            answer = self.spawn("sync", *words)
            if not answer["ok"] or not (flags := answer["workspaces"][0]["waits_for"]):
                return answer
            words = (*words, *flags)
        raise Failure(f"`sync {' '.join(words)}` still waits: {answer}")

    def git(self, *words: str, folder: Path | None = None) -> bytes:
        line = ["git", "-C", str(folder or self.vault), *words]
        done = subprocess.run(line, env=self.environment, capture_output=True)
        said = (done.stderr + done.stdout).decode(errors="replace")[:500] if done.returncode else ""
        require(not done.returncode, f"`git {' '.join(words)}` failed: {said}")
        return done.stdout

    def is_served(self, seconds: float = 60) -> bool:
        """Waits for a resident process that is starting."""
        deadline = time.monotonic() + seconds
        while not self.call("serve", "--status")["running"]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    @contextmanager
    def serving(self) -> Iterator[int]:
        """A resident process, by its id, which a restart keeps."""
        log = self.home.with_suffix(".log")
        with (
            open(log, "wb") as stream,
            subprocess.Popen(
                [*MEMORY, "serve"], env=self.environment, stdout=stream, stderr=stream
            ) as server,
        ):
            try:
                require(self.is_served(), f"`serve` did not start: {log.read_text()}")
                yield server.pid
            finally:
                server.kill()


def default_model() -> str:
    """The folder of the model that the tests use, fetched once for each checkout."""
    store = ModelStore(Path(sys.prefix, "test-models"))
    if store.embedder(None) is None:
        store.fetch(None)
    return str(store.describe(None).folder)


def _answer(words: tuple[str, ...], out: str, err: str) -> Answer:
    try:
        return dict(json.loads(out))
    except ValueError:
        raise Failure(f"`{' '.join(words)[:200]}` printed no JSON: {out[-300:]} {err[-1000:]}") from None
