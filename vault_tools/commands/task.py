"""`memory task`: run one JSON task."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import AlreadyPrinted
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.vault import limits


@dataclass(frozen=True, kw_only=True)
class Task(Request[AlreadyPrinted]):
    """The request of `memory task`."""

    task_json: Annotated[str | None, Arg("the task, as JSON", "TASK", limit=limits.FILE_BYTES)] = None
    task_file: Annotated[str | None, Arg("a file with the task; - is standard input", "FILE")] = None
    schema: Annotated[bool, Arg("print the JSON Schemas of every task type")] = False


def task(session: Session, request: Task) -> AlreadyPrinted:
    """Run the task and print its result, or print the schemas of every task type."""
    modes = [request.task_json is not None, request.task_file is not None, request.schema]
    if modes.count(True) != 1:
        raise UsageError("`task` needs one of --task-json, --task-file and --schema.", "Pass exactly one.")

    frontends = session.caller.other_frontends
    assert frontends
    if request.schema:
        frontends.print_task_schemas()
    else:
        frontends.run_task(session, request.task_json, request.task_file)
    return AlreadyPrinted()
