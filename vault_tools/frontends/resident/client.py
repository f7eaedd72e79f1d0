"""Hands a command line to the resident process. It imports next to nothing: that is where the time goes.

    client: run BUILD COMMAND...   server: ready LEVEL, or declined WHY, or input (send standard input too)
    client: go                     server: done CODE OUTPUT ERRORS

The server runs nothing until it has said `ready` and heard `go`. Up to there, whatever goes wrong, the
command can safely be run here instead. After that only a read can.
"""

import _socket
import os
import sys

from vault_tools.errors import VaultError
from vault_tools.frontends import caller_input
from vault_tools.local import resident_socket

NO_SERVER = "no_server"
REQUIRE = "AGENT_MEMORY_REQUIRE_SERVER"

# How long to wait for `ready` before running the command here.
READY_SECONDS = 2.0
# How long to wait for a result. A hook's is short, since its host waits too.
HOOK_SECONDS = 2.0
WORK_SECONDS = 600.0
_HOOK_INPUT_SECONDS = 1.0

# These start servers of their own.
_NEVER_FORWARDED = ("serve", "mcp")
_DEFAULT_COLUMNS = 80
_PRIVATE_UMASK = 0o077


class Call:
    """One attempt to have the resident process run a command line."""

    def __init__(self, argv: list[str]) -> None:
        self._argv = argv
        self._is_hook = is_hook(argv)
        # The input that the attempt used up.
        self.content: bytes | None = None
        # Why the command may not be run here instead.
        self.problem: VaultError | None = None

    def forward(self) -> int | None:
        """Print the command's output and return its exit code; None if the resident process gave neither."""
        starts_server = bool(self._argv) and self._argv[0] in _NEVER_FORWARDED
        if starts_server or not os.path.exists(resident_socket.address()):
            self._note_refusal("none is running")
            return None
        try:
            self._read_input()
        except OSError:
            return None  # Run here, the command fails on the same file, and words the error.

        try:
            verb, *fields = self._ask()
        except OSError as error:
            self._note_refusal(str(error))
            return None
        if verb != b"done":
            self._note_refusal(b" ".join(fields).decode())
            return None
        code, output, errors = fields
        _print_output(output, errors)
        return int(code)

    def request(self) -> list[bytes]:
        """Return the `run` message, with all that the command would have found in this process."""
        input_is_terminal = bool(sys.stdin and sys.stdin.isatty())
        output_is_terminal = bool(sys.stdout and sys.stdout.isatty())
        environment = dict(os.environb)
        if output_is_terminal:
            environment.setdefault(b"COLUMNS", b"%d" % (os.get_terminal_size().columns or _DEFAULT_COLUMNS))
        return [
            b"run",
            resident_socket.BUILD,
            os.getcwdb(),
            b"%o" % _read_umask(),
            b"%d" % input_is_terminal,
            b"%d" % output_is_terminal,
            b"\0".join(name + b"=" + value for name, value in environment.items()),
            self.content or b"",
            *map(os.fsencode, self._argv),
        ]

    def _read_input(self) -> None:
        """Read the input here, since `-` or /dev/fd/3 would mean something else to another process."""
        if self._is_hook:
            self.content = caller_input.read_hook_input(_HOOK_INPUT_SECONDS)
            return
        file = _find_content_file(self._argv)
        if file is not None:
            self.content = caller_input.read_file(file)

    def _ask(self) -> list[bytes]:
        """Return the server's last reply, having sent standard input if it asked for that."""
        reply = self._exchange()
        if reply[0] == b"input" and self.content is None:
            self.content = caller_input.read_file("-")
            reply = self._exchange()
        return reply

    def _exchange(self) -> list[bytes]:
        """Send the command over a new connection, and return the reply that ends it."""
        request = self.request()
        result_seconds = HOOK_SECONDS if self._is_hook else WORK_SECONDS
        link = resident_socket.connect(result_seconds if is_required() else READY_SECONDS)
        if link is None:
            raise OSError("none is running")
        try:
            resident_socket.send(link, *request)
            reply = resident_socket.receive(link)
            if reply[0] != b"ready":
                return reply
            link.settimeout(result_seconds)
            return self._go(link, is_read=reply == [b"ready", b"R"])
        finally:
            link.close()

    def _go(self, link: _socket.socket, is_read: bool) -> list[bytes]:
        """Tell the server to run the command, and return its result."""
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

    def _note_refusal(self, reason: str) -> None:
        """Forbid running the command here, if the resident process is required."""
        if is_required() and not self.problem:
            message = f"{REQUIRE} is set, and no resident process took the command: {reason}."
            self.problem = VaultError(NO_SERVER, message, "Start one with `memory serve`, or unset that.")


def is_hook(argv: list[str]) -> bool:
    """Return whether a command line runs a hook, and does not just ask for its help."""
    return len(argv) > 1 and argv[0] == "hook" and argv[-1] not in ("-h", "--help")


def is_required() -> bool:
    """Return whether a command has to fail if the resident process does not take it."""
    return os.environ.get(REQUIRE, "") not in ("", "0")


def before_separator(argv: list[str]) -> list[str]:
    """Return the arguments that can be options: those before `--`."""
    if "--" in argv:
        return argv[: argv.index("--")]
    return argv


def _find_content_file(argv: list[str]) -> str | None:
    """Return the value of the last --content-file."""
    words = before_separator(argv)
    file = None
    for word, following in zip(words, [*words[1:], None], strict=False):
        flag, equals, value = word.partition("=")
        if flag == "--content-file":
            file = value if equals else following
    return file


def _read_umask() -> int:
    """Return the umask, which can only be read by setting it."""
    umask = os.umask(_PRIVATE_UMASK)
    os.umask(umask)
    return umask


def _print_output(output: bytes, errors: bytes) -> None:
    for stream, data in ((sys.stdout, output), (sys.stderr, errors)):
        if data:
            stream.write(data.decode())
            stream.flush()
