"""One command line, run in this process: read the arguments, dispatch, print."""

import os
import sys

from vault_tools.errors import VaultError
from vault_tools.frontends.cli import help_pages
from vault_tools.frontends.resident.client import NO_SERVER

_OWN_OUTPUT = ("task", "mcp")
_AGENT_MARKS = {"CLAUDE_CODE_CHILD_SESSION": "claude-code", "CODEX_THREAD_ID": "codex", "GROK_AGENT": "grok"}


def run(argv: list[str], content: bytes | None = None, problem: VaultError | None = None) -> int:
    """`content` is the input that was read for the resident process, and `problem` how that one failed."""
    as_json = "--json" in argv[: argv.index("--") if "--" in argv else None]
    argv = without_leading_flag(argv)
    try:
        return _run(argv, as_json, content, problem)
    except VaultError as error:
        if os.environ.get("AGENT_MEMORY_DEBUG"):
            raise
        from vault_tools.frontends.cli import output

        output.show_error(error, as_json or argv[:1] == ["task"])
        return error.exit_code


def without_leading_flag(argv: list[str]) -> list[str]:
    return argv[1:] if argv[:1] == ["--json"] else argv


def _run(argv: list[str], as_json: bool, content: bytes | None, problem: VaultError | None) -> int:
    if argv[:1] == ["completion"] or argv == ["help", "completion"]:
        from vault_tools.frontends.cli import completion

        return completion.main(["--help"] if argv[0] == "help" else argv[1:])
    if (page := help_pages.asked_for(argv)) is not None:
        print(page)
        return 0

    from vault_tools.commands.dispatch import dispatch
    from vault_tools.core.caller import AT_A_TERMINAL, Caller
    from vault_tools.frontends.cli import arguments, other_frontends, output

    operation, rest = arguments.operation_of(argv)
    if operation is None:
        raise help_pages.unknown(argv)
    if problem and (problem.code != NO_SERVER or "socket" in operation.frontends):
        raise problem
    values, scope = arguments.parse(operation, rest, content)
    agent = next((name for mark, name in _AGENT_MARKS.items() if os.environ.get(mark)), None)
    is_person = not agent and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    caller = Caller("cli", agent or ("manual" if is_person else "cli"), AT_A_TERMINAL if is_person else None)
    if operation.name == "review" and is_person and not as_json:
        from vault_tools.frontends.cli import review_screen

        return review_screen.run(scope, caller)
    ask = output.ask if is_person else None
    with output.progress() as report:
        result = dispatch(
            operation.name,
            values,
            scope,
            caller._replace(progress=report, ask=ask, other_frontends=other_frontends),
        )
    if operation.name not in _OWN_OUTPUT:
        output.show(result, as_json)
    code: int = result.exit_code
    return code
