"""`memory serve`: listens on a private socket, with a thread for each client and one command at a time."""

import json
import os
import signal
import socket
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from vault_tools.errors import UsageError, VaultError
from vault_tools.frontends import json_output
from vault_tools.frontends.resident import client, runner
from vault_tools.local import resident_socket
from vault_tools.vault import private_files

SILENCE_SECONDS = 10.0
# A client that has waited this long for its turn is quicker off doing the work itself.
TURN_SECONDS = 0.5
GO_SECONDS = 1.0


def run(idle: int | None) -> None:
    if sys.platform == "win32":
        raise VaultError("unavailable", "`serve` needs Unix sockets.", "Every command works without it.")
    environment = dict(os.environ)
    with _listening() as listener:
        server = Server(listener)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: server.end())
        print(f"Listening on {server.address}. `memory serve --stop` ends it.", file=sys.stderr, flush=True)
        server.serve(idle)
    if server.restarts:
        again = [sys.executable, "-P", "-m", "vault_tools", "serve", *[f"--idle={idle}"] * bool(idle)]
        os.execve(sys.executable, again, environment)
    # Those who asked for the end wait until their connection closes: by now a new copy can start.
    for link in server.waiting:
        link.close()


class Server:
    def __init__(self, listener: socket.socket) -> None:
        self.address = os.path.join(resident_socket.folder(), resident_socket.NAME)
        self.restarts = False
        self.waiting: list[socket.socket] = []
        self._listener, self._runner, self._turn = listener, runner.Runner(), threading.Lock()
        self._started = self._last_used = time.monotonic()
        self._requests, self._worked, self._ending = 0, 0.0, False

    def serve(self, idle: int | None) -> None:
        """Returns once the command in hand is done, and lets no other begin."""
        self._turn.acquire()
        threading.Thread(target=self._warm_up, daemon=True).start()
        self._listener.settimeout(0.2)
        while not self._ending:
            try:
                link, _ = self._listener.accept()
                threading.Thread(target=self._attend, args=(link,), daemon=True).start()
            except TimeoutError:
                if idle and not self._turn.locked() and time.monotonic() - self._last_used > idle:
                    break
            except (OSError, RuntimeError):
                time.sleep(0.1)  # Out of descriptors or threads, until silent clients are dropped.
        self._listener.close()
        self._turn.acquire()

    def end(self) -> None:
        self._ending = True

    def _warm_up(self) -> None:
        try:
            self._runner.warm_up()
        finally:
            self._last_used = time.monotonic()
            self._turn.release()

    def _attend(self, link: socket.socket) -> None:
        link.settimeout(SILENCE_SECONDS)
        with link, suppress(OSError):
            try:
                if _is_same_user(link):
                    self._answer(link, *resident_socket.receive(link, resident_socket.MOST_BYTES))
            except (resident_socket.Malformed, TimeoutError) as problem:
                error = UsageError(f"The request was refused: {problem}.", "Use the `memory` command.")
                resident_socket.send(
                    link, b"declined", json_output.json_line(json_output.error_fields(error)).encode()
                )
                # Closing on unread input would reset the connection before the error is read.
                link.shutdown(socket.SHUT_WR)
                for _ in range(resident_socket.MOST_BYTES >> 14):
                    if not link.recv(1 << 20):
                        break

    def _answer(self, link: socket.socket, verb: bytes, build: bytes = b"", *fields: bytes) -> None:
        if verb == b"status":
            resident_socket.send(link, b"done", self._status())
        elif verb in (b"stop", b"restart"):
            self.waiting.append(link.dup())
            self.restarts = verb == b"restart"
            self.end()
            resident_socket.send(link, b"done", verb)
        elif verb != b"run":
            raise resident_socket.Malformed(
                f"{verb[:40].decode(errors='replace')!r} is not run, status, stop or restart"
            )
        elif build != resident_socket.BUILD:
            resident_socket.send(link, b"declined", b"the one that runs is another version")
        else:
            self._run(link, runner.parse_fields(list(fields)))

    def _run(self, link: socket.socket, errand: runner.ForwardedCommand) -> None:
        if (level := errand.level) is None:
            resident_socket.send(link, b"declined", b"it does not offer this one")
            return
        if errand.lacks_input:
            resident_socket.send(link, b"input", b"standard input is empty")
            return
        is_patient = errand.environment.get(client.REQUIRE.encode(), b"") not in (b"", b"0")
        if not self._turn.acquire(timeout=client.WORK_SECONDS if is_patient else TURN_SECONDS):
            resident_socket.send(link, b"declined", b"it is busy")
            return
        try:
            reply = [b"declined", b"the client did not go on in time"]
            link.settimeout(GO_SECONDS)
            resident_socket.send(link, b"ready", level.encode())
            with suppress(TimeoutError):
                if resident_socket.receive(link, 64) == [b"go"]:
                    began = time.perf_counter()
                    reply = [b"done", *self._runner.run(errand)]
                    self._requests += 1
                    self._worked += time.perf_counter() - began
            # Sent before the turn is given up, so that the process cannot end before a write's reply.
            resident_socket.send(link, *reply)
        finally:
            self._last_used = time.monotonic()
            self._turn.release()

    def _status(self) -> bytes:
        facts = {
            "pid": os.getpid(),
            "socket": self.address,
            "seconds": int(time.monotonic() - self._started),
            "requests": self._requests,
            "working_seconds": self._worked,
            "build": resident_socket.BUILD.decode(errors="replace"),
        }
        return json.dumps(facts).encode()


@contextmanager
def _listening() -> Iterator[socket.socket]:
    """The lock dies with its process, so whoever gets it may remove a socket that is still there."""
    folder = private_files.make_private(Path(resident_socket.folder()))
    folder.chmod(0o700)
    address, lock = folder / resident_socket.NAME, FileLock(folder / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        hint = "`memory serve --status` shows it, and `memory serve --stop` ends it."
        raise VaultError("locked", "A resident process is already running.", hint) from None
    try:
        address.unlink(missing_ok=True)
        private_files.write_private(folder / "pid", b"%d\n" % os.getpid())
        with socket.socket(socket.AF_UNIX) as listener:
            umask = os.umask(0o177)
            try:
                resident_socket.attach(listener, listening=True)
            finally:
                os.umask(umask)
            listener.listen(128)
            yield listener
    finally:
        address.unlink(missing_ok=True)
        (folder / "pid").unlink(missing_ok=True)
        lock.release()


def _is_same_user(link: socket.socket) -> bool:
    """Elsewhere the folder's mode alone keeps others out."""
    if sys.platform != "linux":
        return True
    _, user, _ = struct.unpack("iII", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(user == os.getuid())
