"""`memory serve`: start, stop or ask about the resident process."""

import json
import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Done
from vault_tools.core.session import Session
from vault_tools.errors import UsageError, VaultError
from vault_tools.local import resident_socket


@dataclass(frozen=True)
class Resident(Done):
    running: bool
    pid: int | None = None
    socket: str | None = None
    seconds: int = 0
    requests: int = 0
    working_seconds: float = 0
    same_version: bool | None = None


@dataclass(frozen=True)
class Absent(Resident):
    @property
    def exit_code(self) -> int:
        return 1


@dataclass(frozen=True, kw_only=True)
class Serve(Request[Resident]):
    idle: Annotated[int | None, Arg("end after this long without a request", "SECONDS")] = None
    status: Annotated[bool, Arg("say whether it runs; exits 1 if not")] = False
    stop: Annotated[bool, Arg("end it, once the request in hand is done")] = False


def serve(session: Session, request: Serve) -> Resident:
    if (request.idle is not None) + request.status + request.stop > 1:
        raise UsageError("--idle, --status and --stop do different things.", "Pass one of them.")
    if not request.status and not request.stop:
        # A query is too small to share out, and on a busy machine it would wait for the slowest thread.
        os.environ.update(OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
        assert session.caller.other_frontends
        session.caller.other_frontends.serve_socket(request.idle)
        return Resident("The resident process has ended.", False)
    try:
        answer = resident_socket.tell("stop") if request.stop else resident_socket.tell("status", seconds=5)
    except OSError as error:
        hint = f"Try again, or end it by the process id in {resident_socket.folder()}/pid."
        raise VaultError("no_server", f"The resident process does not answer: {error}.", hint) from None
    if request.stop or answer is None:
        message = "The resident process has ended." if answer else "No resident process is running."
        return (Resident if request.stop else Absent)(message, False)
    facts = json.loads(answer)
    same = facts.pop("build") == resident_socket.BUILD.decode(errors="replace")
    if not same:
        session.warn("It is another version, so commands do not use it. Stop it and start it again.")
    message = "Running as process {pid} for {seconds} s on {socket}; {requests} requests served."
    return Resident(message.format(**facts), True, same_version=same, **facts)
