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

# It answers `status` without waiting for the command in hand.
_STATUS_SECONDS = 5

_ENDED = "The resident process has ended."
_NOT_RUNNING = "No resident process is running."


@dataclass(frozen=True)
class Resident(Done):
    """How the resident process stands."""

    running: bool
    pid: int | None = None
    socket: str | None = None
    seconds: int = 0
    requests: int = 0
    working_seconds: float = 0
    same_version: bool | None = None


@dataclass(frozen=True)
class Absent(Resident):
    """The status of a resident process that does not run."""

    @property
    def exit_code(self) -> int:
        return 1


@dataclass(frozen=True, kw_only=True)
class Serve(Request[Resident]):
    """The request of `memory serve`."""

    idle: Annotated[int | None, Arg("end after this long without a request", "SECONDS")] = None
    status: Annotated[bool, Arg("say whether it runs; exits 1 if not")] = False
    stop: Annotated[bool, Arg("end it, once the request in hand is done")] = False


def serve(session: Session, request: Serve) -> Resident:
    """Become the resident process, or stop or describe the one that runs."""
    modes = [request.idle is not None, request.status, request.stop]
    if modes.count(True) > 1:
        raise UsageError("--idle, --status and --stop do different things.", "Pass one of them.")
    if request.stop:
        return _stop()
    if request.status:
        return _report_status(session)

    # A query is too small to share out, and on a busy machine it would wait for the slowest thread.
    os.environ.update(OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    assert session.caller.other_frontends
    session.caller.other_frontends.serve_socket(request.idle)
    return Resident(_ENDED, running=False)


def _stop() -> Resident:
    if _tell("stop", resident_socket.STOP_SECONDS) is None:
        return Resident(_NOT_RUNNING, running=False)
    return Resident(_ENDED, running=False)


def _report_status(session: Session) -> Resident:
    answer = _tell("status", _STATUS_SECONDS)
    if answer is None:
        return Absent(_NOT_RUNNING, running=False)
    facts = json.loads(answer)
    is_same_version = facts.pop("build") == resident_socket.BUILD.decode(errors="replace")
    if not is_same_version:
        session.warn("It is another version, so commands do not use it. Stop it and start it again.")
    message = "Running as process {pid} for {seconds} s on {socket}; {requests} requests served."
    return Resident(message.format(**facts), running=True, same_version=is_same_version, **facts)


def _tell(verb: str, seconds: float) -> bytes | None:
    """Return the resident process's answer, or None if none runs."""
    try:
        return resident_socket.tell(verb, seconds)
    except OSError as error:
        hint = f"Try again, or end it by the process id in {resident_socket.folder()}/pid."
        raise VaultError("no_server", f"The resident process does not answer: {error}.", hint) from None
