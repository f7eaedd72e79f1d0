"""The resident process: listens on a private socket, with a thread for each client and one command at a time.

`client.py` describes the messages.
"""

import json
import os
import signal
import socket
import struct
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vault_tools.errors import UsageError, VaultError
from vault_tools.frontends import json_output
from vault_tools.frontends.resident import client, runner
from vault_tools.frontends.resident.runner import ForwardedCommand
from vault_tools.local import resident_socket
from vault_tools.vault import private_files

# A client that sends nothing for this long is dropped.
SILENCE_SECONDS = 10.0
# A client that has waited this long for its turn is quicker off doing the work itself.
TURN_SECONDS = 0.5
# A client that has the turn keeps the others waiting until it says `go`.
GO_SECONDS = 1.0
# How often the listener looks up to see whether it should end.
_POLL_SECONDS = 0.2
_RETRY_SECONDS = 0.1

_BACKLOG = 128
_GO_BYTES = 64
_ECHOED_VERB_BYTES = 40
# Enough reads to drain a request of about the largest size, and no more: the sender may never stop.
_DRAIN_READS = 1024
_DRAIN_BYTES = 1024 * 1024

_PRIVATE_FOLDER = 0o700
_PRIVATE_SOCKET_UMASK = 0o177
# Linux's `struct ucred`: process, user and group.
_CREDENTIALS = struct.Struct("iII")


def run(idle: int | None) -> None:
    """Serve until stopped, or until `idle` seconds pass without a request."""
    if sys.platform == "win32":
        raise VaultError("unavailable", "`serve` needs Unix sockets.", "Every command works without it.")
    # Each command leaves its client's environment behind.
    own_environment = dict(os.environ)
    with _listen() as listener:
        server = Server(listener)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: server.end())
        print(f"Listening on {server.address}. `memory serve --stop` ends it.", file=sys.stderr, flush=True)
        server.serve(idle)
    if server.restarts:
        _restart(idle, own_environment)
    # Those who asked for the end wait until their connection closes: by now a new copy can start.
    for link in server.awaiting_end:
        link.close()


class Server:
    """Answers the clients of one listening socket. Whoever holds the turn may run a command."""

    def __init__(self, listener: socket.socket) -> None:
        self.address = resident_socket.address()
        self.restarts = False
        self.awaiting_end: list[socket.socket] = []
        self._listener = listener
        self._runner = runner.Runner()
        # The C allocator keeps freed memory apart for each thread, so one thread runs all the commands.
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._turn = threading.Lock()
        self._is_ending = False
        self._started = time.monotonic()
        self._last_used = self._started
        self._request_count = 0
        self._working_seconds = 0.0

    def serve(self, idle: int | None) -> None:
        """Accept clients until the end. Return once the command in hand is done, and let no other begin."""
        self._turn.acquire()
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._listener.settimeout(_POLL_SECONDS)
        while not self._is_ending:
            try:
                link, _ = self._listener.accept()
                threading.Thread(target=self._attend, args=(link,), daemon=True).start()
            except TimeoutError:
                if idle and self._has_been_idle_for(idle):
                    break
            except (OSError, RuntimeError):
                # Out of descriptors or threads, until silent clients are dropped.
                time.sleep(_RETRY_SECONDS)
        self._listener.close()
        self._turn.acquire()
        self._worker.shutdown()

    def end(self) -> None:
        """Make `serve` return."""
        self._is_ending = True

    def _has_been_idle_for(self, seconds: int) -> bool:
        return not self._turn.locked() and time.monotonic() - self._last_used > seconds

    def _warm_up(self) -> None:
        try:
            self._worker.submit(self._runner.warm_up).result()
        finally:
            self._release_turn()

    def _release_turn(self) -> None:
        self._last_used = time.monotonic()
        self._turn.release()

    def _attend(self, link: socket.socket) -> None:
        """Answer one client's request, and close its connection."""
        link.settimeout(SILENCE_SECONDS)
        with link, suppress(OSError):
            try:
                if _is_same_user(link):
                    self._answer(link, *resident_socket.receive(link, resident_socket.MAX_REQUEST_BYTES))
            except (resident_socket.Malformed, TimeoutError) as problem:
                _refuse_malformed(link, problem)

    def _answer(self, link: socket.socket, verb: bytes, build: bytes = b"", *fields: bytes) -> None:
        if verb == b"status":
            resident_socket.send(link, b"done", self._describe_status())
        elif verb in (b"stop", b"restart"):
            self.awaiting_end.append(link.dup())
            self.restarts = verb == b"restart"
            # The answer goes first, since this thread may not run again once the process is ending.
            try:
                resident_socket.send(link, b"done", verb)
            finally:
                self.end()
        elif verb != b"run":
            shown = verb[:_ECHOED_VERB_BYTES].decode(errors="replace")
            raise resident_socket.Malformed(f"{shown!r} is not run, status, stop or restart")
        elif build != resident_socket.BUILD:
            resident_socket.send(link, b"declined", b"the one that runs is another version")
        else:
            self._answer_run(link, runner.parse_fields(list(fields)))

    def _answer_run(self, link: socket.socket, command: ForwardedCommand) -> None:
        """Decline a command, or wait for its turn and run it."""
        level = command.level
        if level is None:
            resident_socket.send(link, b"declined", b"it does not offer this one")
            return
        if command.lacks_input:
            resident_socket.send(link, b"input", b"standard input is empty")
            return
        if not self._turn.acquire(timeout=client.WORK_SECONDS if command.requires_server else TURN_SECONDS):
            resident_socket.send(link, b"declined", b"it is busy")
            return
        # The reply is sent before the turn is given up, so that the process cannot end before a write's.
        try:
            if _agrees_to_go(link, level):
                resident_socket.send(link, b"done", *self._run_and_count(command))
            else:
                resident_socket.send(link, b"declined", b"the client did not go on in time")
        finally:
            self._release_turn()

    def _run_and_count(self, command: ForwardedCommand) -> list[bytes]:
        began = time.perf_counter()
        result = self._worker.submit(self._runner.run, command).result()
        self._request_count += 1
        self._working_seconds += time.perf_counter() - began
        return result

    def _describe_status(self) -> bytes:
        facts = {
            "pid": os.getpid(),
            "socket": self.address,
            "seconds": int(time.monotonic() - self._started),
            "requests": self._request_count,
            "working_seconds": self._working_seconds,
            "build": resident_socket.BUILD.decode(errors="replace"),
        }
        return json.dumps(facts).encode()


@contextmanager
def _listen() -> Iterator[socket.socket]:
    """Yield the listening socket, as the only resident process.

    The lock dies with its process, so whoever gets it may remove a socket that is still there.
    """
    folder = private_files.make_private(Path(resident_socket.folder()))
    folder.chmod(_PRIVATE_FOLDER)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        hint = "`memory serve --status` shows it, and `memory serve --stop` ends it."
        raise VaultError("locked", "A resident process is already running.", hint) from None

    address = Path(resident_socket.address())
    pid_file = folder / "pid"
    try:
        address.unlink(missing_ok=True)
        private_files.write_private(pid_file, b"%d\n" % os.getpid())
        with socket.socket(socket.AF_UNIX) as listener:
            _bind_privately(listener)
            listener.listen(_BACKLOG)
            yield listener
    finally:
        address.unlink(missing_ok=True)
        pid_file.unlink(missing_ok=True)
        lock.release()


def _bind_privately(listener: socket.socket) -> None:
    umask = os.umask(_PRIVATE_SOCKET_UMASK)
    try:
        resident_socket.attach(listener, listening=True)
    finally:
        os.umask(umask)


def _restart(idle: int | None, environment: dict[str, str]) -> None:
    """Replace this process with a new resident process, which holds none of the vault's text."""
    command = [sys.executable, "-P", "-m", "vault_tools", "serve"]
    if idle:
        command.append(f"--idle={idle}")
    os.execve(sys.executable, command, environment)


def _is_same_user(link: socket.socket) -> bool:
    """Return whether the client runs as this user. Outside Linux the folder's mode alone keeps others out."""
    if sys.platform != "linux":
        return True
    credentials = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    _, user, _ = _CREDENTIALS.unpack(credentials)
    return bool(user == os.getuid())


def _agrees_to_go(link: socket.socket, level: str) -> bool:
    """Say `ready`, and return whether the client answers `go` in time."""
    link.settimeout(GO_SECONDS)
    resident_socket.send(link, b"ready", level.encode())
    try:
        return resident_socket.receive(link, _GO_BYTES) == [b"go"]
    except TimeoutError:
        return False


def _refuse_malformed(link: socket.socket, problem: OSError) -> None:
    error = UsageError(f"The request was refused: {problem}.", "Use the `memory` command.")
    resident_socket.send(link, b"declined", json_output.json_line(json_output.error_fields(error)).encode())
    # Closing on unread input would reset the connection before the error is read.
    link.shutdown(socket.SHUT_WR)
    for _ in range(_DRAIN_READS):
        if not link.recv(_DRAIN_BYTES):
            break
