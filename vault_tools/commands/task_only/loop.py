"""The tasks `loop.*`: the steps of `memory learn`, one at a time."""

from vault_tools.core.session import Session
from vault_tools.services import run_records
from vault_tools.services.run_records import Learned, ListPolicies, RecordRun


def reflect(session: Session, request: RecordRun) -> Learned:
    """Record a run, and propose nothing."""
    return Learned(run=run_records.record_run(session, request))


def suggest(session: Session, request: ListPolicies) -> Learned:
    """Return the advice of the project's runs, grouped into policies."""
    return run_records.list_policies(session, request)


def generate(session: Session, request: ListPolicies) -> Learned:
    """Propose the lessons that enough runs agree on."""
    return run_records.propose_lessons(session, request)
