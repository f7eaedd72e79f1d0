"""Runs a client's command line as the client would have: in its folder and environment, with its output."""

import gc
import io
import os
import sys
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import NamedTuple

from vault_tools.commands.table import COMMANDS
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.session import WARM_CACHE, open_session
from vault_tools.errors import VaultError
from vault_tools.frontends.cli import arguments, command_line
from vault_tools.frontends.resident import client
from vault_tools.local.resident_socket import Malformed
from vault_tools.models.static import NARROW_CHARS
from vault_tools.search.warm_cache import WarmCache


class ForwardedCommand(NamedTuple):
    """`terminals` has a `t` for the client's standard input, then output, where that is a terminal."""

    cwd: bytes
    umask: int
    terminals: bytes
    environment: dict[bytes, bytes]
    content: bytes
    argv: list[str]

    @property
    def level(self) -> str | None:
        """None for a command that the client has to run itself."""
        if client.is_hook(self.argv):
            return "hook"
        operation, _ = arguments.operation_of(command_line.without_leading_flag(self.argv))
        return operation.level if operation and "socket" in operation.frontends else None

    @property
    def lacks_input(self) -> bool:
        """Whether a `-` stands for JSON on the client's standard input, which it has not sent."""
        operation, rest = arguments.operation_of(command_line.without_leading_flag(self.argv))
        dashed = not self.content and any(word.rpartition("=")[2] == "-" for word in rest)
        return bool(operation and dashed and (text := arguments.long_text(operation)) and text.is_json)


class _Stream(io.StringIO):
    encoding = "utf-8"

    def __init__(self, is_terminal: bool = False) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


def parse_fields(fields: list[bytes]) -> ForwardedCommand:
    try:
        cwd, umask, terminals, variables, content, *argv = fields
        pairs = (variable.partition(b"=") for variable in variables.split(b"\0"))
        environment = {name: value for name, _, value in pairs if name}
        return ForwardedCommand(
            cwd, int(umask, 8) & 0o777, terminals, environment, content, list(map(os.fsdecode, argv))
        )
    except ValueError:
        raise Malformed("it lacks some of a command's fields") from None


class Runner:
    """It changes the whole process for each errand, so one runs at a time."""

    def __init__(self) -> None:
        self._shelf, self._environment = WarmCache(), dict(os.environb)

    def run(self, errand: ForwardedCommand) -> list[bytes]:
        """The exit code, the output and the errors."""
        out, err = _Stream(errand.terminals[1:] == b"t"), _Stream()
        WARM_CACHE.set(self._shelf)
        with redirect_stdout(out), redirect_stderr(err):
            try:
                self._become(errand)
                is_hook = client.is_hook(errand.argv)
                code = _hook(errand) if is_hook else command_line.run(errand.argv, errand.content)
            except SystemExit as after_help:
                code = int(bool(after_help.code))
            except Exception:
                traceback.print_exc()
                code = 1
        os.chdir("/")  # Staying would keep the client's disk from being unmounted.
        return [b"%d" % code, *(stream.getvalue().encode(errors="replace") for stream in (out, err))]

    def warm_up(self) -> None:
        """Load the model and the default vault's index, without a word to a model on another machine."""
        WARM_CACHE.set(self._shelf)
        with suppress(VaultError):
            session = open_session(COMMANDS["search"], Scope(), Caller("cli", "cli"))
            if session.embedder and session.embedder.remote:
                return
            if session.embedder:
                # A model builds its whole tokenizer, which is the quicker one, only for a long text.
                session.embedder.embed(["memory " * (NARROW_CHARS // 7 + 1)])
            session.index.neighbours(session.lenient_view(everywhere=True), "memory", 1)
        gc.freeze()

    def _become(self, errand: ForwardedCommand) -> None:
        old, new = self._environment, errand.environment
        for name in old.keys() - new.keys():
            os.environb.pop(name, None)
        os.environb.update(new.items() - old.items())
        self._environment = new
        if old.get(b"TZ") != new.get(b"TZ"):
            time.tzset()
        os.umask(errand.umask)
        os.chdir(errand.cwd)
        sys.stdin = _Stream(errand.terminals[:1] == b"t")


def _hook(errand: ForwardedCommand) -> int:
    from vault_tools.frontends import hooks

    sys.stdout.write(hooks.answer(errand.argv[1], errand.content, os.environ))
    return 0
