"""`memory learn`: record a finished task, and propose what three runs agree on."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import run_lessons, run_records
from vault_tools.services.run_records import Learned, Reflect, Weigh


@dataclass(frozen=True, kw_only=True)
class Learn(Reflect, Weigh):
    report: Annotated[bool, Arg("only show the evidence so far, and the outcomes around each lesson")] = False


def learn(session: Session, request: Learn) -> Learned:
    """With no run, it takes up the chain where it stopped."""
    has_run = any((request.task, request.result, request.outcome, request.root_cause, request.next_change))
    if request.report and has_run:
        raise UsageError("--report records nothing.", "Leave it out, or pass it alone.")
    if not has_run:
        return (run_records.suggest if request.report else run_records.generate)(session, request)
    run = run_records.record_run(session, request)
    proposed, found = run_lessons.settle(session)
    return Learned(run, [policy for policy in found if run.path in policy.runs], proposed)
