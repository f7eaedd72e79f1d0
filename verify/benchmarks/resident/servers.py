"""Starts a resident process on a vault of its own, and times what is asked of it."""

import io
import json
import os
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from vault_tools.errors import VaultError
from vault_tools.frontends.resident.client import Call
from vault_tools.local import hook_state, resident_socket
from verify.benchmarks.bench import vaults
from verify.benchmarks.bench.datasets import Item

_QUOTED_CHARS = 500


class QueryTime(NamedTuple):
    """The seconds that a query took."""

    # By the server's own clock, from the command line to the finished JSON.
    inside: float
    round_trip: float


class Server:
    """The resident process of the version at `python`, with its vault and its socket in `folder`."""

    def __init__(self, folder: Path, python: Path) -> None:
        self.vault = folder / "vault"
        self._python = str(python)
        self._memory = str(python.with_name("memory"))
        self._project = folder / "project"
        self._project.mkdir(parents=True)
        self._scope = ["--pwd", str(self._project), "--slug", vaults.SLUG]
        self._variables = {"AGENT_MEMORY_VAULT": str(self.vault), "XDG_STATE_HOME": str(folder / "state")}
        self._pid: int | None = None

    @contextmanager
    def serving(self, lessons: list[Item]) -> Iterator[None]:
        """Run the process on these lessons. It starts with no index, so its peak includes getting one."""
        vaults.write(self.vault, lessons)
        with subprocess.Popen(
            [self._memory, "serve"],
            env=os.environ | self._variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            try:
                self._pid = process.pid
                assert process.stderr
                # Its first line says that it listens, and its first command waits for the index.
                process.stderr.readline()
                self._time_command(self._memory, "project", "bind", *self._scope)
                yield
            finally:
                process.terminate()

    def time_bare_python(self) -> float:
        """Return the seconds that Python takes to start and end."""
        return self._time_command(self._python, "-c", "pass")

    def time_search(self, words: list[str]) -> float:
        """Return the seconds that `memory search` takes as a fresh process."""
        return self._time_command(self._memory, "search", *words, *self._scope)

    def time_prompt_hook(self, prompt: str) -> float:
        """Return the seconds that the prompt hook of a new conversation takes as a fresh process."""
        event = {"cwd": str(self._project), "session_id": str(uuid.uuid4()), "prompt": prompt}
        seconds = self._time_command(self._memory, "hook", "prompt", text=json.dumps(event))
        # A hook fails in silence.
        with patch.dict(os.environ, self._variables):
            if failure := hook_state.last_failure():
                raise _failed(f"The prompt hook failed: {failure['message']}")
        return seconds

    def time_query(self, words: list[str]) -> QueryTime:
        """Send a search from this process, which only a server of this version takes."""
        call = Call(["search", *words, "--json", *self._scope])
        with patch.dict(os.environ, self._variables), redirect_stdout(io.StringIO()) as output:
            worked_before = _read_working_seconds()
            began = time.perf_counter()
            code = call.forward()
            round_trip = time.perf_counter() - began
            inside = _read_working_seconds() - worked_before
        if code != 0 or json.loads(output.getvalue())["mode"] != "hybrid":
            answer = call.problem or output.getvalue()[:_QUOTED_CHARS]
            raise _failed(f"The server gave no hybrid answer: {answer}")
        return QueryTime(inside=inside, round_trip=round_trip)

    def read_peak_megabytes(self) -> float:
        """Return the most memory that the process has held, mapped files included and children not."""
        status = Path(f"/proc/{self._pid}/status").read_text()
        kibibytes = int(status.partition("VmHWM:")[2].split()[0])
        return kibibytes * 1024 / 1e6

    def _time_command(self, *command: str, text: str = "") -> float:
        environment = os.environ | self._variables
        began = time.perf_counter()
        done = subprocess.run(command, env=environment, input=text, capture_output=True, text=True)
        seconds = time.perf_counter() - began
        if done.returncode or done.stderr:
            raise _failed(f"`{' '.join(command)}` failed: {done.stderr[-_QUOTED_CHARS:]}")
        return seconds


def _read_working_seconds() -> float:
    """Return how long the resident process has spent running commands."""
    status = resident_socket.tell("status")
    if status is None:
        raise _failed("The server has ended.")
    return float(json.loads(status)["working_seconds"])


def _failed(message: str) -> VaultError:
    return VaultError("bench_failed", message, "Mend that and run again.")
