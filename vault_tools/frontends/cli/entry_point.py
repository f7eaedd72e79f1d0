"""The `memory` command: handed to the resident process if one answers, else run here."""

import gc
import io
import os
import sys

from vault_tools.frontends.resident import client


def main(argv: list[str] | None = None) -> int:
    if argv is not None:
        return _main(argv)
    if sys.getfilesystemencoding() != "utf-8":
        _again_in_utf8()
    # Most objects here are modules that live until the end: looking for garbage among them, at start and
    # at exit, would be a tenth of a command's time.
    gc.set_threshold(100_000)
    try:
        return _main(sys.argv[1:])
    finally:
        gc.freeze()


def _main(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if client.is_hook(argv):
        return _hook(argv)
    try:
        call = client.Call(argv)
        code = call.forward()
        if code is None:
            from vault_tools.frontends.cli import command_line

            code = command_line.run(argv, call.content, call.problem)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    return code


def _again_in_utf8() -> None:
    """The vault's file names are UTF-8 whatever the locale."""
    words = [word.encode(errors="surrogateescape") for word in sys.argv[1:]]
    os.execv(sys.executable, [os.fsencode(sys.executable), *b"-P -X utf8 -m vault_tools".split(), *words])


def _hook(argv: list[str]) -> int:
    """Any other exit code could block the person's prompt."""
    try:
        call = client.Call(argv)
        if call.forward() is not None:
            return 0
        if call.problem:
            print(call.problem, file=sys.stderr)
            return 0
        from vault_tools.frontends import hooks

        hooks.main(argv[1:], call.content)
    except (Exception, SystemExit, KeyboardInterrupt):
        if os.environ.get("AGENT_MEMORY_DEBUG"):
            raise
    return 0
