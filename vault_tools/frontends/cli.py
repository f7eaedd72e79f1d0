"""The `memory` command: read the arguments, dispatch, print."""

import io
import os
import sys

from vault_tools.errors import VaultError

_AGENT_MARKS = {"CLAUDE_CODE_CHILD_SESSION": "claude-code", "CODEX_THREAD_ID": "codex", "GROK_AGENT": "grok"}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if argv[:1] == ["hook"] and argv[1:] and argv[-1] not in ("-h", "--help"):
        return _hook(argv[1:])
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    try:
        code = _run(argv[1:] if argv[:1] == ["--json"] else argv, as_json)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except VaultError as error:
        if os.environ.get("AGENT_MEMORY_DEBUG"):
            raise
        from vault_tools.frontends import output

        output.show_error(error, as_json)
        return error.exit_code
    return code


def _hook(argv: list[str]) -> int:
    """Any other exit code could block the person's prompt."""
    try:
        from vault_tools.frontends import hooks

        hooks.main(argv)
    except (Exception, SystemExit, KeyboardInterrupt):
        if os.environ.get("AGENT_MEMORY_DEBUG"):
            raise
    return 0


def _run(argv: list[str], as_json: bool) -> int:
    if argv[:1] == ["completion"]:
        from vault_tools.frontends import completion

        return completion.main(argv[1:])

    from vault_tools.frontends import help_pages

    if (page := help_pages.asked_for(argv)) is not None:
        print(page)
        return 0

    from vault_tools.frontends import arguments, output
    from vault_tools.operations.dispatch import dispatch
    from vault_tools.operations.session import AT_A_TERMINAL, Caller

    operation, rest = arguments.operation_of(argv)
    if operation is None:
        raise help_pages.unknown(argv)
    values, scope = arguments.parse(operation, rest)
    agent = next((name for mark, name in _AGENT_MARKS.items() if os.environ.get(mark)), None)
    is_person = not agent and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    caller = Caller("cli", agent or ("manual" if is_person else "cli"), AT_A_TERMINAL if is_person else None)
    if operation.name == "review" and is_person and not as_json:
        from vault_tools.frontends import review_screen

        return review_screen.run(scope, caller)
    ask = output.ask if is_person else None
    with output.progress() as report:
        result = dispatch(operation.name, values, scope, caller._replace(progress=report, ask=ask))
    output.show(result, as_json)
    code: int = result.exit_code
    return code
