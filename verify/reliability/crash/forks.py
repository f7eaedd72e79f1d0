"""Runs a command in a fork of this process, so that a kill lands in its work and not in Python's start-up."""

import json
import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from vault_tools.frontends.resident import runner, server
from vault_tools.frontends.resident.client import NO_SERVER
from verify.reliability.machines import Answer, Machine, code_of, require

_PATIENCE_SECONDS = 120
_STANDARD_ERROR = 2
# What a process sends at its first change on disk, to say which of the two it is.
_FROM_COMMAND = b"c"
_FROM_SERVER = b"s"


class Ended(NamedTuple):
    """How a command ended. `answer` is None if none came, and `seconds` start at its first change on disk."""

    answer: Answer | None
    seconds: float
    was_served: bool


class Fork:
    """A child in a process group of its own, so that the `git` which it runs dies with it."""

    def __init__(self, work: Callable[[], object]) -> None:
        self.output, writing = os.pipe()
        sys.stdout.flush()
        pid = os.fork()
        if pid == 0:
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
        """Kill the child, and all that it has started."""
        os.killpg(self.pid, signal.SIGKILL)

    def result(self) -> Any:
        """Wait for the child, and return what its work returned, or None if it did not finish."""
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
    set_limits: Callable[[], None] = lambda: None,
) -> Ended:
    """Run a command. `kill_after` seconds after its first change on disk, kill the process that made it."""
    first_change, announce = os.pipe()
    ignored = ["/resident"]
    # Most commands bring the index up to date first. Only for a read is that the write in question.
    if words[0] not in ("index", "search"):
        ignored.append("/.cache")

    def watch(sender: bytes) -> None:
        _on_first_change(machine.home, ignored, lambda: os.write(announce, sender))

    def command() -> Answer:
        watch(_FROM_COMMAND)
        set_limits()
        return machine.call(*words, served=served)

    with ExitStack() as stack:
        stack.callback(os.close, first_change)
        stack.callback(os.close, announce)
        resident = None
        if served:
            resident = stack.enter_context(_serving(machine, lambda: watch(_FROM_SERVER)))
        client = Fork(command)
        ready = select.select([first_change, client.output], [], [], _PATIENCE_SECONDS)[0]
        started = time.monotonic()
        was_served = first_change in ready and os.read(first_change, 1) == _FROM_SERVER
        if kill_after is not None:
            select.select([client.output], [], [], kill_after)
            writer = resident if resident and was_served else client
            writer.kill()
        answer = client.result()
        seconds = time.monotonic() - started
    if was_served and answer and code_of(answer) in ("reply_lost", NO_SERVER):
        answer = None
    return Ended(answer, seconds, was_served)


@contextmanager
def _serving(machine: Machine, watch: Callable[[], None]) -> Iterator[Fork]:
    """Yield a resident process in a fork, which calls `watch` before it starts."""

    def serve() -> None:
        environment = machine.environment
        os.environ.clear()
        os.environ.update(environment)
        watch()
        os.dup2(os.open(os.devnull, os.O_WRONLY), _STANDARD_ERROR)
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
    """Call `tell` once, when this process first changes a path below `home` that has no ignored part."""
    has_told = False

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal has_told
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if not has_told and (writes or event in ("os.rename", "os.remove", "shutil.rmtree")):
            path = str(arguments[0])
            if path.startswith(str(home)) and not any(part in path for part in ignored):
                has_told = True
                tell()

    sys.addaudithook(hook)
