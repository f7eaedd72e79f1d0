"""One command line, run in this process: read the arguments, dispatch, print."""

import os
import sys
from typing import TYPE_CHECKING

from vault_tools.commands.table import COMMANDS
from vault_tools.errors import VaultError
from vault_tools.frontends.cli import help_pages
from vault_tools.frontends.resident.client import NO_SERVER, before_separator

if TYPE_CHECKING:
    from vault_tools.core.caller import Caller

# The variables that coding clients set in their shells, and the source that each stands for.
_AGENT_MARKS = {
    "CLAUDE_CODE_CHILD_SESSION": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "GROK_AGENT": "grok",
    "COPILOT_AGENT_SESSION_ID": "copilot",
}


def run(argv: list[str], content: bytes | None = None, problem: VaultError | None = None) -> int:
    """Run a command line, print its result or its error, and return the exit code.

    `content` is the input that was read for the resident process, and `problem` how that one failed.
    """
    as_json = "--json" in before_separator(argv)
    argv = without_leading_json(argv)
    try:
        return _run(argv, as_json, content, problem)
    except VaultError as error:
        if os.environ.get("AGENT_MEMORY_DEBUG"):
            raise
        from vault_tools.frontends.cli import output

        is_task = argv[:1] == ["task"]
        output.show_error(error, as_json or is_task)
        return error.exit_code


def without_leading_json(argv: list[str]) -> list[str]:
    """Return the arguments from the command's name on. Only --json may come before it."""
    return argv[1:] if argv[:1] == ["--json"] else argv


def _run(argv: list[str], as_json: bool, content: bytes | None, problem: VaultError | None) -> int:
    if argv == ["help", "completion"]:
        argv = ["completion", "--help"]
    if argv[:1] == ["completion"]:
        from vault_tools.frontends.cli import completion

        return completion.main(argv[1:])

    page = help_pages.requested_page(argv)
    if page is not None:
        print(page)
        return 0
    return _run_command(argv, as_json, content, problem)


def _run_command(argv: list[str], as_json: bool, content: bytes | None, problem: VaultError | None) -> int:
    from vault_tools.commands.dispatch import dispatch, error_boundary
    from vault_tools.core.results import AlreadyPrinted, blocks_of
    from vault_tools.frontends.cli import arguments, other_frontends, output

    command, rest = arguments.find_command(argv)
    if command is None:
        raise help_pages.unknown_command_error(argv)
    # A command that the resident process does not offer runs here, even where that process is required.
    if problem and (problem.code != NO_SERVER or "socket" in command.frontends):
        raise problem
    caller = _identify_caller()
    arrange = blocks_of
    if caller.is_at_a_terminal and not as_json:
        from vault_tools.frontends.cli import by_hand

        arrange = by_hand.arrange
        with error_boundary(command.name):
            values, scope = by_hand.read_call(command, rest, content, caller)
    else:
        values, scope = arguments.parse(command, rest, content)

    if caller.confirmed:
        if command.name == "review" and not as_json:
            command = COMMANDS["browse"]
            values = {"view": "inbox"}
        caller = caller._replace(ask=output.ask, tell=output.tell)
    with output.progress() as report:
        caller = caller._replace(progress=report, other_frontends=other_frontends)
        result = dispatch(command.name, values, scope, caller)

    if not isinstance(result, AlreadyPrinted):
        output.show(result, as_json, arrange)
    code: int = result.exit_code
    return code


def _identify_caller() -> "Caller":
    """Return who typed the command: a coding client, a person at a terminal, or a script."""
    from vault_tools.core.caller import AT_A_TERMINAL, Caller

    for mark, agent in _AGENT_MARKS.items():
        if os.environ.get(mark):
            return Caller(frontend="cli", source=agent)
    if all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout)):
        return Caller(frontend="cli", source="manual", confirmed=AT_A_TERMINAL)
    return Caller(frontend="cli", source="cli")
