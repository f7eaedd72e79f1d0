"""The `memory` command: handed to the resident process if one answers, else run here."""

import gc
import io
import os
import sys

# Most objects here are modules that live until the end: looking for garbage among them, at start and
# at exit, would be a tenth of a command's time.
_ALLOCATIONS_PER_COLLECTION = 500_000
# Someone waits for these. None runs a person's own program, or leaves work for the interpreter's exit.
_SHORT_COMMANDS = "capture conflicts context curate hook index list propose read remember search status"
# What a shell reports for a program that SIGINT ended.
_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    """Run a command line and return its exit code. Without `argv`, this process is the command's own."""
    if argv is not None:
        return _run(argv, owns_process=False)
    if sys.getfilesystemencoding() != "utf-8":
        _restart_in_utf8()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    if sys.argv[1:] and sys.argv[1] in _SHORT_COMMANDS.split():
        # numpy's threads would spin for longer than all of the command's arithmetic takes.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Every answer is flushed, and taking the interpreter down would add up to a tenth to the time.
        os._exit(_run(sys.argv[1:], owns_process=True))
    try:
        return _run(sys.argv[1:], owns_process=True)
    finally:
        gc.freeze()


def _run(argv: list[str], owns_process: bool) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if _is_hook(argv):
        # Any other exit code could block the person's prompt, or deny the agent's call.
        try:
            _run_hook(argv, owns_process)
        except (Exception, SystemExit, KeyboardInterrupt):
            if os.environ.get("AGENT_MEMORY_DEBUG"):
                raise
        return 0

    try:
        code = _run_command(argv, owns_process)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would fail again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


def _is_hook(argv: list[str]) -> bool:
    if _is_tool_hook(argv):
        return True

    from vault_tools.frontends.resident import client

    return client.is_hook(argv)


def _is_tool_hook(argv: list[str]) -> bool:
    """Return whether this hook answers from its own cache, and so has no use for a resident process."""
    is_around_tool = argv[:2] in (["hook", "before-tool"], ["hook", "after-tool"])
    return is_around_tool and not {"--observe", "--help", "-h"}.intersection(argv)


def _run_command(argv: list[str], owns_process: bool) -> int:
    from vault_tools.frontends.resident import client

    call = client.Call(argv)
    code = call.forward()
    if code is not None:
        return code

    from vault_tools.frontends.cli import command_line

    if owns_process:
        _skip_unused_imports()
    return command_line.run(argv, call.content, call.problem)


def _run_hook(argv: list[str], owns_process: bool) -> None:
    if _is_tool_hook(argv):
        from vault_tools.frontends.hooks import running

        running.main(argv[1:])
        return

    from vault_tools.frontends.resident import client

    call = client.Call(argv)
    if call.forward() is not None:
        return
    if call.problem:
        print(call.problem, file=sys.stderr)
        return

    from vault_tools.frontends.hooks import running

    if owns_process:
        _skip_unused_imports()
    running.main(argv[1:], call.content)


def _skip_unused_imports() -> None:
    from vault_tools.search import whoosh_import

    whoosh_import.skip_unused_imports()


def _restart_in_utf8() -> None:
    """Replace this process with one in UTF-8 mode: the vault's file names are UTF-8 whatever the locale."""
    interpreter = [os.fsencode(sys.executable), b"-P", b"-X", b"utf8", b"-m", b"vault_tools"]
    words = [word.encode(errors="surrogateescape") for word in sys.argv[1:]]
    os.execv(sys.executable, [*interpreter, *words])
