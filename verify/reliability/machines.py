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
from verify.harness.homes import environment_for

MEMORY = (sys.executable, "-P", "-m", "vault_tools")

_MOST_SYNC_QUESTIONS = 3
_POLL_SECONDS = 0.02

# A command's JSON result.
Answer = dict[str, Any]


class Failure(Exception):
    """The product broke a promise."""


def require(holds: object, otherwise: str) -> None:
    """Raise a Failure with this message, unless the condition holds."""
    if not holds:
        raise Failure(otherwise)


def describe(error: Exception) -> str:
    """Return a Failure's message, or the traceback of any other error."""
    if isinstance(error, Failure):
        return str(error)
    return "".join(traceback.format_exception(error))


def code_of(answer: Answer) -> str | None:
    """Return the code of an answer's error, or None if the command succeeded."""
    return None if answer["ok"] else str(answer["error"]["code"])


class Machine(NamedTuple):
    """A HOME, and the embedding model that its commands search with."""

    home: Path
    model: str

    @property
    def vault(self) -> Path:
        return self.home / ".agents" / "memory"

    @property
    def environment(self) -> dict[str, str]:
        environment = environment_for(self.home, self.model)
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        return environment

    def scope(self, slug: str) -> list[str]:
        """Create a project's folder, and return the options that select it."""
        (self.home / slug).mkdir(parents=True, exist_ok=True)
        return ["--pwd", str(self.home / slug), "--slug", slug]

    def call(self, *words: str, served: bool = False) -> Answer:
        """Run a command line in this process; with `served`, only by handing it to the resident one."""
        environment = self.environment | {REQUIRE: str(int(served))}
        run = entry_point.main if served else command_line.run
        with (
            patch.dict(os.environ, environment, clear=True),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            run([*words, "--json"])
        return _parse_answer(words, out.getvalue(), err.getvalue())

    def spawn(self, *words: str) -> Answer:
        """Run a command in a process of its own."""
        done = subprocess.run(
            [*MEMORY, *words, "--json"], env=self.environment, capture_output=True, text=True
        )
        return _parse_answer(words, done.stdout, done.stderr)

    def must(self, *words: str) -> Answer:
        """Run a command in this process, and require that it succeeds."""
        answer = self.call(*words)
        require(answer["ok"], f"`{' '.join(words)[:200]}` failed: {answer}")
        return answer

    def sync(self, *words: str) -> Answer:
        """Run `sync`, and again with whatever flags it asks for."""
        for _ in range(_MOST_SYNC_QUESTIONS):
            answer = self.spawn("sync", *words)
            if not answer["ok"]:
                return answer
            flags = answer["workspaces"][0]["waits_for"]
            if not flags:
                return answer
            words = (*words, *flags)
        raise Failure(f"`sync {' '.join(words)}` still waits: {answer}")

    def git(self, *words: str, folder: Path | None = None) -> bytes:
        """Run Git in a folder, by default the vault, and return its output. It must succeed."""
        line = ["git", "-C", str(folder or self.vault), *words]
        done = subprocess.run(line, env=self.environment, capture_output=True)
        if done.returncode:
            said = (done.stderr + done.stdout).decode(errors="replace")
            raise Failure(f"`git {' '.join(words)}` failed: {said[:500]}")
        return done.stdout

    def is_served(self, seconds: float = 60) -> bool:
        """Return whether a resident process answers, after waiting for one that is starting."""
        deadline = time.monotonic() + seconds
        while not self.call("serve", "--status")["running"]:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    @contextmanager
    def serving(self) -> Iterator[int]:
        """Start a resident process, and yield its id, which a restart keeps."""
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


def _parse_answer(words: tuple[str, ...], out: str, err: str) -> Answer:
    try:
        return dict(json.loads(out))
    except ValueError:
        raise Failure(f"`{' '.join(words)[:200]}` printed no JSON: {out[-300:]} {err[-1000:]}") from None
