"""Runs a client's command line as the client would have: in its folder and environment, with its output."""

import io
import os
import sys
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple

from vault_tools.frontends import arguments, command
from vault_tools.frontends.resident import client
from vault_tools.operations.session import SHELF
from vault_tools.operations.shelf import Shelf
from vault_tools.vault.wire import Malformed


class Errand(NamedTuple):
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
        operation, _ = arguments.operation_of(command.without_leading_flag(self.argv))
        return operation.level if operation and "socket" in operation.ways else None

    @property
    def lacks_input(self) -> bool:
        """Whether a `-` stands for JSON on the client's standard input, which it has not sent."""
        operation, rest = arguments.operation_of(command.without_leading_flag(self.argv))
        dashed = not self.content and any(word.rpartition("=")[2] == "-" for word in rest)
        return bool(operation and dashed and (text := arguments.long_text(operation)) and text.is_json)


class _Stream(io.StringIO):
    encoding = "utf-8"

    def __init__(self, is_terminal: bool = False) -> None:
        super().__init__()
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal


def read(fields: list[bytes]) -> Errand:
    try:
        cwd, umask, terminals, variables, content, *argv = fields
        pairs = (variable.partition(b"=") for variable in variables.split(b"\0"))
        environment = {name: value for name, _, value in pairs if name}
        return Errand(
            cwd, int(umask, 8) & 0o777, terminals, environment, content, list(map(os.fsdecode, argv))
        )
    except ValueError:
        raise Malformed("it lacks some of a command's fields") from None


def run(errand: Errand, shelf: Shelf) -> list[bytes]:
    """The exit code, the output and the errors. This changes the whole process, so one runs at a time."""
    out, err = _Stream(errand.terminals[1:] == b"t"), _Stream()
    SHELF.set(shelf)
    with redirect_stdout(out), redirect_stderr(err):
        try:
            with _as_the_client(errand):
                code = (
                    _hook(errand) if client.is_hook(errand.argv) else command.run(errand.argv, errand.content)
                )
        except SystemExit as after_help:
            code = int(bool(after_help.code))
        except Exception:
            traceback.print_exc()
            code = 1
    return [b"%d" % code, *(stream.getvalue().encode(errors="replace") for stream in (out, err))]


def _hook(errand: Errand) -> int:
    from vault_tools.frontends import hooks

    sys.stdout.write(hooks.answer(errand.argv[1], errand.content, os.environ))
    return 0


@contextmanager
def _as_the_client(errand: Errand) -> Iterator[None]:
    own, stdin, umask = dict(os.environb), sys.stdin, os.umask(errand.umask)
    try:
        os.chdir(errand.cwd)
        _switch(own, errand.environment)
        sys.stdin = _Stream(errand.terminals[:1] == b"t")
        yield
    finally:
        sys.stdin = stdin
        os.umask(umask)
        os.chdir("/")
        _switch(dict(os.environb), own)


def _switch(old: Mapping[bytes, bytes], new: Mapping[bytes, bytes]) -> None:
    for name in old.keys() - new.keys():
        del os.environb[name]
    os.environb.update(new.items() - old.items())
    if old.get(b"TZ") != new.get(b"TZ"):
        time.tzset()
