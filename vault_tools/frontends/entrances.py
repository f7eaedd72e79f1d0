"""The commands that open another way in: `task`, `mcp` and `serve`."""

import json
import os
from dataclasses import dataclass
from typing import Annotated

from vault_tools.errors import UsageError, VaultError
from vault_tools.operations.requests import Arg, Request
from vault_tools.operations.results import Done, Result
from vault_tools.operations.session import Session
from vault_tools.vault import limits, wire


@dataclass(frozen=True)
class Spoken(Result):
    """The command has used standard output for its own protocol, and nothing more may be printed."""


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
class Task(Request[Spoken]):
    task_json: Annotated[str | None, Arg("the task, as JSON", "TASK", limit=limits.FILE_BYTES)] = None
    task_file: Annotated[str | None, Arg("a file with the task; - is standard input", "FILE")] = None
    schema: Annotated[bool, Arg("print the JSON Schemas of every task type")] = False


@dataclass(frozen=True, kw_only=True)
class Mcp(Request[Spoken]):
    http: Annotated[bool, Arg("listen on 127.0.0.1, with a token, in place of standard input")] = False
    port: Annotated[int, Arg("the port for --http; 7411 by default", "N")] = 7411
    read_only: Annotated[bool, Arg("offer no tool that writes")] = False


@dataclass(frozen=True, kw_only=True)
class Serve(Request[Resident]):
    idle: Annotated[int | None, Arg("end after this long without a request", "SECONDS")] = None
    status: Annotated[bool, Arg("say whether it runs; exits 1 if not")] = False
    stop: Annotated[bool, Arg("end it, once the request in hand is done")] = False


def task(session: Session, request: Task) -> Spoken:
    from vault_tools.frontends import arguments, output, tasks

    if (request.task_json is not None) + (request.task_file is not None) + request.schema != 1:
        raise UsageError("`task` needs one of --task-json, --task-file and --schema.", "Pass exactly one.")
    if request.schema:
        answer = tasks.described()
    else:
        text = (
            request.task_json
            if request.task_json is not None
            else arguments.read_text(request.task_file or "", "--task-json")
        )
        answer = tasks.run(text, session.scope, session.caller)
    print(output.canonical_line({"ok": True, "output": answer}))
    return Spoken()


def mcp(session: Session, request: Mcp) -> Spoken:
    from vault_tools.frontends.mcp import server, transports

    built = server.build(session, request.read_only)
    if request.http:
        transports.over_http(built, request.port)
    else:
        transports.over_stdio(built)
    return Spoken()


def serve(session: Session, request: Serve) -> Resident:
    if (request.idle is not None) + request.status + request.stop > 1:
        raise UsageError("--idle, --status and --stop do different things.", "Pass one of them.")
    if not request.status and not request.stop:
        # A query is too small to share out, and on a busy machine it would wait for the slowest thread.
        os.environ.update(OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
        from vault_tools.frontends.resident import server

        server.run(request.idle)
        return Resident("The resident process has ended.", False)
    try:
        answer = wire.tell("stop") if request.stop else wire.tell("status", seconds=5)
    except OSError as error:
        hint = f"Try again, or end it by the process id in {wire.folder()}/pid."
        raise VaultError("no_server", f"The resident process does not answer: {error}.", hint) from None
    if request.stop or answer is None:
        message = "The resident process has ended." if answer else "No resident process is running."
        return (Resident if request.stop else Absent)(message, False)
    facts = json.loads(answer)
    same = facts.pop("build") == wire.BUILD.decode(errors="replace")
    if not same:
        session.warn("It is another version, so commands do not use it. Stop it and start it again.")
    message = "Running as process {pid} for {seconds} s on {socket}; {requests} requests served."
    return Resident(message.format(**facts), True, same_version=same, **facts)
