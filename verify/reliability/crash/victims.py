"""Runs a command in a fork of this process, so that a kill lands in its work and not in Python's start-up."""

import json
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from vault_tools.frontends.resident import runner, server
from vault_tools.frontends.resident.client import NO_SERVER
from verify.reliability.soak.machines import Answer, Machine, code_of, require

_PATIENCE_SECONDS = 120


class Ended(NamedTuple):
    """`answer` is None if none came. `seconds` run from the first change on disk to the end."""

    answer: Answer | None
    seconds: float
    server_was_victim: bool


class Fork:
    """A child in a process group of its own, so that the `git` which it runs dies with it."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.output, writing = os.pipe()
        sys.stdout.flush()
        if not (pid := os.fork()):
            try:
                os.setpgid(0, 0)
                os.write(writing, json.dumps(work()).encode())
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(writing)
        os.setpgid(pid, pid)
        self.pid = pid

    def kill(self) -> None:
        os.killpg(self.pid, signal.SIGKILL)

    def result(self) -> Any:
        is_over = select.select([self.output], [], [], _PATIENCE_SECONDS)[0]
        if not is_over:
            self.kill()
        with open(self.output, "rb") as stream:
            data = stream.read()
        os.waitpid(self.pid, 0)
        require(is_over, f"It gave no answer in {_PATIENCE_SECONDS} seconds.")
        with suppress(ValueError):
            return json.loads(data)


def run(
    machine: Machine,
    words: list[str],
    *,
    served: bool = False,
    kill_after: float | None = None,
    hamper: Callable[[], None] = lambda: None,
) -> Ended:
    """Kills whichever process does the work, `kill_after` seconds after its first change on disk."""
    began, beginning = os.pipe()
    # Most commands bring the index up to date first. Only for a read is that the write in question.
    ignored = ["/resident", *["/.cache"] * (words[0] not in ("index", "search"))]

    def watch(who: bytes) -> None:
        _on_first_change(machine.home, ignored, lambda: os.write(beginning, who))

    def command() -> Answer:
        watch(b"c")
        hamper()
        return machine.call(*words, served=served)

    try:
        with _serving(machine, lambda: watch(b"s")) if served else nullcontext() as resident:
            client = Fork(command)
            ready = select.select([began, client.output], [], [], _PATIENCE_SECONDS)[0]
            started, is_server = time.monotonic(), began in ready and os.read(began, 1) == b"s"
            if kill_after is not None:
                select.select([client.output], [], [], kill_after)
                (resident if resident and is_server else client).kill()
            answer, seconds = client.result(), time.monotonic() - started
    finally:
        os.close(began)
        os.close(beginning)
    is_lost = is_server and answer and code_of(answer) in ("reply_lost", NO_SERVER)
    return Ended(None if is_lost else answer, seconds, is_server)


@contextmanager
def _serving(machine: Machine, watch: Callable[[], None]) -> Iterator[Fork]:
    def serve() -> None:
        environment = machine.environment
        os.environ.clear()
        os.environ.update(environment)
        watch()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        # Warming up would build the index, which may be the write that is to be killed.
        with patch.object(runner.Runner, "warm_up"):
            server.run(None)

    resident = Fork(serve)
    try:
        require(machine.is_served(), "The resident process did not start.")
        yield resident
    finally:
        resident.kill()
        resident.result()


def _on_first_change(home: Path, ignored: list[str], tell: Callable[[], object]) -> None:
    waiting = [tell]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if waiting and (writes or event in ("os.rename", "os.remove", "shutil.rmtree")):
            path = str(arguments[0])
            if path.startswith(str(home)) and not any(part in path for part in ignored):
                waiting.pop()()

    sys.addaudithook(hook)
