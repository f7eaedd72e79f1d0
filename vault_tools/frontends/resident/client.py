"""Hands a command line to the resident process. It imports next to nothing: that is where the time goes.

The server runs nothing until it has said `ready` and heard `go`. Up to there, whatever goes wrong, the
command can safely be run here instead. After that only a read can.
"""

import _socket
import os
import sys
import time

from vault_tools.errors import VaultError
from vault_tools.local import resident_socket

NO_SERVER = "no_server"
REQUIRE = "AGENT_MEMORY_REQUIRE_SERVER"

READY_SECONDS = 2.0
HOOK_SECONDS = 2.0
WORK_SECONDS = 600.0


def is_hook(argv: list[str]) -> bool:
    return argv[:1] == ["hook"] and len(argv) > 1 and argv[-1] not in ("-h", "--help")


def is_required() -> bool:
    return os.environ.get(REQUIRE, "") not in ("", "0")


class Call:
    """After `forward`, `content` is the input that it used up, and `problem` forbids running it here."""

    def __init__(self, argv: list[str]) -> None:
        self._argv, self._is_hook = argv, is_hook(argv)
        self.content: bytes | None = None
        self.problem: VaultError | None = None

    def forward(self) -> int | None:
        """The exit code, once the output is printed; None if the resident process gave no answer."""
        reply = [b"declined", b"none is running"]
        if os.path.exists(os.path.join(resident_socket.folder(), resident_socket.NAME)) and self._argv[
            :1
        ] not in (
            ["serve"],
            ["mcp"],
        ):
            try:
                self._read_input()
            except OSError:
                return None  # Run here, the command fails on the same file, and words the error.
            try:
                if (reply := self._exchange(self._request()))[0] == b"input" and self.content is None:
                    self.content = resident_socket.read_file("-")
                    reply = self._exchange(self._request())
            except OSError as error:
                reply = [b"declined", str(error).encode(errors="replace")]
        if reply[0] == b"done":
            for stream, data in ((sys.stdout, reply[2]), (sys.stderr, reply[3])):
                if data:
                    stream.write(data.decode())
                    stream.flush()
            return int(reply[1])
        if is_required() and not self.problem:
            message = f"{REQUIRE} is set, and no resident process took the command: {reply[-1].decode()}."
            self.problem = VaultError(NO_SERVER, message, "Start one with `memory serve`, or unset that.")
        return None

    def _read_input(self) -> None:
        if self._is_hook:
            self.content = _payload()
        elif (file := _content_file(self._argv)) is not None:
            self.content = resident_socket.read_file(file)

    def _request(self) -> list[bytes]:
        environment = dict(os.environb)
        terminals = "".join("t" if stream and stream.isatty() else "-" for stream in (sys.stdin, sys.stdout))
        if terminals[1] == "t":
            environment.setdefault(b"COLUMNS", b"%d" % (os.get_terminal_size().columns or 80))
        os.umask(umask := os.umask(0o077))
        return [
            b"run",
            resident_socket.BUILD,
            os.getcwdb(),
            b"%o" % umask,
            terminals.encode(),
            b"\0".join(name + b"=" + value for name, value in environment.items()),
            self.content or b"",
            *map(os.fsencode, self._argv),
        ]

    def _exchange(self, request: list[bytes]) -> list[bytes]:
        patience = HOOK_SECONDS if self._is_hook else WORK_SECONDS
        if (link := resident_socket.connect(patience if is_required() else READY_SECONDS)) is None:
            raise OSError("none is running")
        try:
            resident_socket.send(link, *request)
            reply = resident_socket.receive(link)
            return self._result(link, reply[1:] == [b"R"], patience) if reply[0] == b"ready" else reply
        finally:
            link.close()

    def _result(self, link: _socket.socket, is_read: bool, patience: float) -> list[bytes]:
        link.settimeout(patience)
        resident_socket.send(link, b"go")
        try:
            return resident_socket.receive(link)
        except OSError as error:
            if not is_read:
                self.problem = VaultError(
                    "reply_lost",
                    f"The resident process took the command, but its reply was lost: {error}.",
                    "It may have been applied, so it was not tried again. `git log` in the vault tells.",
                )
            raise


def _content_file(argv: list[str]) -> str | None:
    """It is read here, since `-` or /dev/fd/3 would mean something else to another process."""
    options, found = argv[: argv.index("--") if "--" in argv else None], None
    for word, following in zip(options, [*options[1:], None], strict=False):
        flag, equals, value = word.partition("=")
        if flag == "--content-file":
            found = value if equals else following
    return found


def _payload() -> bytes:
    """A hook's input, or as much of it as arrives in time from a host that never closes the pipe."""
    import select

    data, deadline = bytearray(), time.monotonic() + HOOK_SECONDS / 2
    while not os.isatty(0) and len(data) < resident_socket.MOST_BYTES // 2:
        if not select.select([0], [], [], max(0, deadline - time.monotonic()))[0]:
            break
        if not (piece := os.read(0, 1 << 16)):
            break
        data += piece
    return bytes(data)
