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
from vault_tools.core.search_loading import WARM_CACHE
from vault_tools.core.session import open_session
from vault_tools.errors import VaultError
from vault_tools.frontends.cli import arguments, by_hand, command_line, parsers
from vault_tools.frontends.resident import client
from vault_tools.local.resident_socket import Malformed
from vault_tools.models.static import NARROW_CHARS
from vault_tools.search.warm_cache import WarmCache

_PERMISSION_BITS = 0o777
_WARM_UP_WORD = "memory"


class ForwardedCommand(NamedTuple):
    """A command line, and all that it would have found in the client's process."""

    cwd: bytes
    umask: int
    input_is_terminal: bool
    output_is_terminal: bool
    environment: dict[bytes, bytes]
    content: bytes
    argv: list[str]

    @property
    def level(self) -> str | None:
        """Its level, or `hook`. None for a command that the client has to run itself."""
        if client.is_hook(self.argv):
            return "hook"
        command, rest = arguments.find_command(command_line.without_leading_json(self.argv))
        if command is None or "socket" not in command.frontends:
            return None
        # Only the client can ask the person.
        if self.input_is_terminal and self.output_is_terminal and by_hand.missing_parts(command, rest):
            return None
        return command.level

    @property
    def lacks_input(self) -> bool:
        """Whether a `-` stands for JSON on the client's standard input, which it has not sent."""
        command, rest = arguments.find_command(command_line.without_leading_json(self.argv))
        has_dash = any(word == "-" or word.endswith("=-") for word in rest)
        if command is None or self.content or not has_dash:
            return False
        parameter = parsers.content_parameter(command)
        return parameter is not None and parameter.arg.is_json

    @property
    def requires_server(self) -> bool:
        """Whether the client would fail, and not run the command itself, if it were declined."""
        return self.environment.get(client.REQUIRE.encode(), b"") not in (b"", b"0")


def parse_fields(fields: list[bytes]) -> ForwardedCommand:
    """Return the command in the fields of a `run` message that follow its build."""
    try:
        cwd, umask, input_is_terminal, output_is_terminal, variables, content, *argv = fields
        return ForwardedCommand(
            cwd=cwd,
            umask=int(umask, 8) & _PERMISSION_BITS,
            input_is_terminal=input_is_terminal == b"1",
            output_is_terminal=output_is_terminal == b"1",
            environment=_parse_environment(variables),
            content=content,
            argv=[os.fsdecode(word) for word in argv],
        )
    except ValueError:
        raise Malformed("it lacks some of a command's fields") from None


class Runner:
    """Runs forwarded commands. It changes the whole process for each, so one runs at a time."""

    def __init__(self) -> None:
        self._cache = WarmCache()
        self._environment = dict(os.environb)

    def run(self, command: ForwardedCommand) -> list[bytes]:
        """Return the command's exit code, its output and its errors."""
        output = _Stream(command.output_is_terminal)
        errors = _Stream()
        WARM_CACHE.set(self._cache)
        with redirect_stdout(output), redirect_stderr(errors):
            try:
                self._take_on_process_state(command)
                code = _execute(command)
            except SystemExit as after_help:
                code = 1 if after_help.code else 0
            except Exception:
                traceback.print_exc()
                code = 1
        os.chdir("/")  # Staying would keep the client's disk from being unmounted.
        return [b"%d" % code, output.to_bytes(), errors.to_bytes()]

    def warm_up(self) -> None:
        """Load the model and the default vault's index, without a word to a model on another machine."""
        WARM_CACHE.set(self._cache)
        with suppress(VaultError):
            session = open_session(COMMANDS["search"], Scope(), Caller(frontend="cli", source="cli"))
            if session.embedder and session.embedder.remote:
                return
            if session.embedder:
                # A model builds its whole tokenizer, which is the quicker one, only for a long text.
                word = f"{_WARM_UP_WORD} "
                session.embedder.embed([word * (NARROW_CHARS // len(word) + 1)])
            session.index.neighbours(session.lenient_view(everywhere=True), _WARM_UP_WORD, 1)
        gc.freeze()

    def _take_on_process_state(self, command: ForwardedCommand) -> None:
        """Give this process the client's environment, umask, folder and standard input."""
        old = self._environment
        new = command.environment
        for name in old.keys() - new.keys():
            os.environb.pop(name, None)
        os.environb.update(new.items() - old.items())
        self._environment = new
        if old.get(b"TZ") != new.get(b"TZ"):
            time.tzset()
        os.umask(command.umask)
        os.chdir(command.cwd)
        sys.stdin = _Stream(command.input_is_terminal)


class _Stream(io.StringIO):
    """Stands in for one of the client's standard streams."""

    encoding = "utf-8"

    def __init__(self, is_terminal: bool = False) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def to_bytes(self) -> bytes:
        """Return what was written."""
        return self.getvalue().encode(errors="replace")


def _parse_environment(variables: bytes) -> dict[bytes, bytes]:
    environment = {}
    for variable in variables.split(b"\0"):
        name, _, value = variable.partition(b"=")
        if name:
            environment[name] = value
    return environment


def _execute(command: ForwardedCommand) -> int:
    if not client.is_hook(command.argv):
        return command_line.run(command.argv, command.content)

    from vault_tools.frontends.hooks import running

    event = command.argv[1]
    sys.stdout.write(running.answer(event, command.content, os.environ, command.argv[2:]))
    return 0
