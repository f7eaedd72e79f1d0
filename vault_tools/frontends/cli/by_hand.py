"""What the command line does only for a person at a terminal: less to type, and results in reading order."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vault_tools.commands.table import Command
from vault_tools.core import requests
from vault_tools.core.blocks import Block, Line, Table
from vault_tools.core.caller import Caller, Scope
from vault_tools.core.entry_results import Listing
from vault_tools.core.hit_results import Hits
from vault_tools.core.requests import Parameter
from vault_tools.core.results import Result, blocks_of
from vault_tools.core.session import open_session
from vault_tools.errors import UsageError
from vault_tools.frontends.cli import arguments, output
from vault_tools.local import bindings, workspaces

# The first words of the commands that act on a project. The others, such as `status`, `review` and `forget`,
# cover the whole workspace unless a project is named, and the current folder must not narrow them unasked.
# fmt: off
_PROJECT_COMMANDS = frozenset({
    "activity", "ask", "browse", "capture", "check", "checkpoint", "context", "diff", "edit", "export",
    "handoff", "history", "import", "index", "learn", "log", "move", "observe", "prefs", "procedure",
    "propose", "read", "reflect", "remember", "retire", "rollback", "run-checks", "save", "scratch", "search",
    "set", "share", "team", "triggers",
})
# fmt: on


def read_call(
    command: Command, argv: list[str], content: bytes | None, caller: Caller
) -> tuple[dict[str, object], Scope]:
    """Return the values and the scope in a command's arguments, with what a person may leave out."""
    missing = missing_parts(command, argv)
    if missing and missing == _lesson_parts(command) and arguments.positional_words(command, argv):
        raise UsageError(
            "`capture` takes a lesson in three parts, not one text.",
            "Save a plain fact with `memory remember TEXT`, or run `memory capture` to be asked for each.",
        )
    values, scope = arguments.parse(command, argv, content)
    scope = _with_bound_folder(command, scope)
    if missing and not values.get("global_"):
        # Better to hear that no project is named before typing a lesson than after.
        open_session(command, scope, caller).project()
    for part in missing:
        answer = output.ask(f"{part.name.capitalize()} ({part.arg.help}): ", hidden=False)
        if not answer.strip():
            break
        values[part.name] = answer
    return values, scope


def missing_parts(command: Command, argv: list[str]) -> list[Parameter]:
    """Return the parts of a lesson that a person would be asked for."""
    flags = {word.partition("=")[0] for word in argv}
    return [part for part in _lesson_parts(command) if flags.isdisjoint(part.flags)]


def arrange(result: Result) -> Iterator[Block]:
    """Yield a result's view for a screen, where what comes last is what stays in sight."""
    if isinstance(result, Hits) and len(result.hits) > 1:
        yield from _best_hit_last(result)
    elif isinstance(result, Listing):
        for block in blocks_of(result):
            yield _with_ids(block, result) if isinstance(block, Table) else block
    else:
        yield from blocks_of(result)


def _lesson_parts(command: Command) -> list[Parameter]:
    if command.name != "capture":
        return []
    return [parameter for parameter in requests.parameters(command.request_type()) if parameter.required]


def _with_bound_folder(command: Command, scope: Scope) -> Scope:
    """Return the scope with `here` set, if it names no place and the current folder is bound."""
    names_a_place = scope.here or any(part is not None for part in (scope.pwd, scope.slug, scope.workspace))
    if names_a_place or command.name.split()[0] not in _PROJECT_COMMANDS:
        return scope
    # A folder that has been deleted is bound to nothing.
    with suppress(FileNotFoundError):
        checkout = bindings.checkout_of(Path.cwd())
        if bindings.bound_slug(workspaces.choose(scope.vault, checkout, None), checkout):
            return scope._replace(here=True)
    return scope


def _best_hit_last(found: Hits) -> Iterator[Block]:
    yield from blocks_of(dataclasses.replace(found, hits=found.hits[::-1]))
    yield Line(f"{len(found.hits)} hits, the best last.", "dim")


def _with_ids(table: Table, listing: Listing) -> Table:
    """Return a listing's table with ids in place of revisions, which a person need not pass."""
    position = table.columns.index("revision")

    def put(row: tuple[str, ...], cell: str) -> tuple[str, ...]:
        return (*row[:position], cell, *row[position + 1 :])

    rows = [put(row, file.id or "") for row, file in zip(table.rows, listing.files, strict=True)]
    return Table(put(table.columns, "id"), rows)
