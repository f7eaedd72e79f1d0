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
    task_json: Annotated[str | None, Arg("the task, as JSON", "TASK", limit=limits.FILE_BYTES)] = None
    task_file: Annotated[str | None, Arg("a file with the task; - is standard input", "FILE")] = None
    schema: Annotated[bool, Arg("print the JSON Schemas of every task type")] = False


def task(session: Session, request: Task) -> AlreadyPrinted:

    if (request.task_json is not None) + (request.task_file is not None) + request.schema != 1:
        raise UsageError("`task` needs one of --task-json, --task-file and --schema.", "Pass exactly one.")
    assert session.caller.other_frontends
    if request.schema:
        session.caller.other_frontends.print_task_schemas()
    else:
        session.caller.other_frontends.run_task(session, request.task_json, request.task_file)
    return AlreadyPrinted()
