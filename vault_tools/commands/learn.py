"""`memory learn`: record a finished task, and propose what three runs agree on."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg
from vault_tools.core.session import Session
from vault_tools.errors import UsageError
from vault_tools.services import run_lessons, run_records
from vault_tools.services.run_records import Learned, ListPolicies, RecordRun
from vault_tools.text.phrases import phrase


@dataclass(frozen=True, kw_only=True)
class Learn(RecordRun, ListPolicies):
    """A run to record, or a request for the report."""

    report: Annotated[bool, Arg("only show the evidence so far, and the outcomes around each lesson")] = False


def learn(session: Session, request: Learn) -> Learned:
    """Record a run, and propose the lessons that are ready.

    With no run it only proposes, which finishes a call that was cut short.
    """
    has_run = any((request.task, request.result, request.outcome, request.root_cause, request.next_change))
    if request.report:
        if has_run:
            raise UsageError(phrase("{--report} records nothing."), "Leave it out, or pass it alone.")
        return run_records.list_policies(session, request)
    if not has_run:
        return run_records.propose_lessons(session, request)
    run = run_records.record_run(session, request)
    update = run_lessons.update_inbox(session)
    policies = [policy for policy in update.policies if run.path in policy.runs]
    return Learned(run=run, policies=policies, candidates=update.proposed)
